"""One exploring drive, through its crashes and pauses."""

from collections.abc import Callable

import numpy as np

from srl_nav.floor.watch import NoWatch
from srl_nav.navigation.explorer import Explorer
from srl_nav.navigation.map_agent import MapAgent
from srl_nav.navigation.revisit import Revisit
from srl_nav.params.schema import Params
from srl_nav.planning.keep_out import KeepOut
from srl_nav.safety.guard import STOP
from srl_nav.sensing.observation import Observation
from srl_nav.task.decision import Decision, Status


class Exploring:
    def __init__(
        self,
        params: Params,
        looks_around: bool,
        zones: KeepOut,
        old: MapAgent | None,
        new_watch: Callable[[], NoWatch] = NoWatch,
    ) -> None:
        """The zones are on the `old` map if there is one, and otherwise seen from home."""
        self._params, self._looks_around, self._zones, self._old = params, looks_around, zones, old
        self._so_far: tuple[MapAgent, np.ndarray] | None = None  # before a pause, and the pose on it
        self.explorer: Explorer | None = None
        self._new_watch = new_watch
        Explorer(params, looks_around, floor=new_watch()).warm_up()
        if old:
            old.warm_up_tracker()

    def begin(self, episode: int, at_home: bool) -> None:
        """Only a crash brings it home. After a pause it may be anywhere, so its own map starts afresh."""
        if self.explorer and at_home:
            return self.explorer.after_crash()
        revisit = None
        if old := self._old:
            hint = np.zeros(3) if at_home and self._params.task.frame == "home" else None
            revisit = Revisit(old, hint, trusts_floor=bool(old.map.scans) or not self._looks_around)
        elif self._zones and episode and not at_home:
            if self.explorer and (seen := self.explorer.map_and_pose()):
                self._so_far = MapAgent(self._params, seen[0], None, None), seen[1]
            if self._so_far is None:
                self.explorer = None
                return
            revisit = Revisit(*self._so_far, trusts_floor=False)
        self.explorer = Explorer(self._params, self._looks_around, self._zones, revisit, self._new_watch())

    def step(self, observation: Observation, greedy: Callable[[], Decision] | None) -> Decision:
        if self.explorer is None:
            return Decision(
                STOP, Status.GAVE_UP, "after a restart it cannot tell where its keep-out zones are"
            )
        return self.explorer.step(observation)
