"""The exploring drive on a robot. It needs no reset and no true pose, but the operator's start."""

from collections.abc import Callable

from srl_nav.errors import InputError
from srl_nav_nodes.common.lifecycle import SrlNode
from srl_nav_nodes.common.parameters import Settings
from srl_nav_nodes.common.peers import Peers
from srl_nav_nodes.supervisor.episodes import Episodes
from srl_nav_nodes.supervisor.mission import Moment, Phase
from srl_nav_nodes.supervisor.reports import Reports


class Exploration(Episodes):
    needs_truth = False

    def __init__(
        self, node: SrlNode, settings: Settings, peers: Peers, reports: Reports, wake: Callable[[], None]
    ) -> None:
        super().__init__(node, settings, peers, reports, wake)
        node.get_logger().info("waiting for a call to start; where the robot first starts becomes home")

    def start(self, newest: Moment) -> None:
        if self._is_spent() or not self._may_begin(""):
            raise InputError("the drive is over" if self._is_spent() else "the learner is not ready")
        if self.phase is Phase.WAITING:
            self._open(newest.stamp, None, 1.0)
            assert self._rules
            self._rules.steps = self.steps  # the learner takes step 0 to be at home, and only the first is

    def cancel(self, reason: str) -> None:
        if self.phase is Phase.RUNNING:
            self.node.get_logger().warning(f"paused: {reason}; call start to go on")
        super().cancel(reason)

    def _prepare(self, newest: Moment | None) -> None:
        pass
