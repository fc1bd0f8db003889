"""Keeps an explorer's place on an older map, so that it spends its time on what is new."""

import numpy as np

from srl_nav.geometry.poses import between, compose, state_to_pose, to_frame
from srl_nav.navigation.map_agent import MapAgent
from srl_nav.planning.costmap import Costmap
from srl_nav.sensing.observation import Observation

_GOOD_FIT = 0.7


class Revisit:
    def __init__(self, old: MapAgent, hint: np.ndarray | None, trusts_floor: bool) -> None:
        """Unless it `trusts_floor`, all is explored again, as the camera has yet to see it."""
        self._map, self._localizer, self._trusts_floor = old.map, old.new_localizer(), trusts_floor
        self.frame: np.ndarray | None = None  # the old map's, in the explorer's own
        if hint is not None:
            self._localizer.set_pose(hint)

    def see(self, observation: Observation, pose: np.ndarray) -> None:
        estimate = self._localizer.update(observation)
        is_first = self.frame is None and (estimate.likely or not estimate.trouble)
        if is_first or (not estimate.trouble and self._localizer.fit.explained > _GOOD_FIT):
            self.frame = compose(pose, between(state_to_pose(estimate.state), np.zeros(3)))

    def needs_no_visit(self, costmap: Costmap) -> np.ndarray:
        """Old floor that has been seen again from any distance, which shows a door that has opened."""
        done = np.zeros_like(costmap.known)
        if self.frame is not None and self._trusts_floor:
            points = to_frame(self.frame, costmap.grid.centre(np.argwhere(costmap.known)))
            done[costmap.known] = self._map.known[self._map.grid.index(points)]
        return done
