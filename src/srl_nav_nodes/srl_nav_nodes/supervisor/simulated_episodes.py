"""Episodes in a simulator, which puts the robot down for each."""

import time
from collections.abc import Callable
from typing import Any

from srl_nav_interfaces.srv import Reset

from srl_nav.sensing.ros_fields import nanoseconds
from srl_nav.task.seeds import Purpose, episode_seed
from srl_nav_nodes.common.lifecycle import SrlNode
from srl_nav_nodes.common.messages import time_message
from srl_nav_nodes.common.parameters import Settings
from srl_nav_nodes.common.peers import Peers
from srl_nav_nodes.supervisor.episodes import Episodes
from srl_nav_nodes.supervisor.mission import Moment, Phase
from srl_nav_nodes.supervisor.reports import Reports

_RESET_LIMIT = 5.0  # s before it is asked for again


class SimulatedEpisodes(Episodes):
    needs_consent = False

    def __init__(
        self, node: SrlNode, settings: Settings, peers: Peers, reports: Reports, wake: Callable[[], None]
    ) -> None:
        super().__init__(node, settings, peers, reports, wake)
        self._reset: Any = None
        self._reset_at = 0.0
        self._resets = node.client(Reset, "reset")

    def on_restart(self, node: str) -> None:
        if node == "simulator":
            self.cancel("the simulator was restarted")

    def _prepare(self, newest: Moment | None) -> None:
        if self.phase is Phase.PLACING and time.monotonic() - self._reset_at < _RESET_LIMIT:
            return
        if not (self.peers.is_active("simulator") and self._resets.service_is_ready()):
            return
        training = self.settings.training
        purpose, seed = (Purpose.TRAINING, self.params.training.seed) if training else (Purpose.EVALUATION, 0)
        request = Reset.Request(seed=episode_seed(purpose, seed, self.episode), roam=self.settings.explores)
        request.not_before = time_message(max(self._last_stamp, newest.stamp if newest else 0))
        self.phase = Phase.PLACING
        self._reset, self._reset_at = self._resets.call_async(request), time.monotonic()
        self._reset.add_done_callback(lambda answer: self._on_reset(answer, request.roam))

    def _on_reset(self, answer: Any, roam: bool) -> None:
        if answer is not self._reset or not self.node.active:
            return
        placed = answer.result()
        self.node.report("" if placed.success else f"the reset failed: {placed.message}")
        if placed.success:
            self._open(
                nanoseconds(placed.stamp),
                None if roam else placed.goal,
                placed.room_diagonal,
                placed.shortest_path,
            )
            self._wake()
