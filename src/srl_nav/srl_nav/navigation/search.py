"""Where a robot drives while it is not sure of its pose."""

import math

import numpy as np

from srl_nav.planning.costmap import NO_POINTS, Costmap
from srl_nav.planning.path import Path
from srl_nav.planning.planner import Planner, least_visited, nearest_unvisited

LOOK_TURN = 0.75  # rad at a time, so that the camera's views overlap
_TRIED_FOR = 20.0  # s to reach one place
_LOOK_FOR = 3.0  # s, on reaching a lookout


class Search:
    """To the nearest lookout or, with none, to wherever it has not been."""

    def __init__(self) -> None:
        self._visited = NO_POINTS
        self._planner: Planner | None = None
        self._is_lookout, self._ends_at = False, -math.inf

    def path(
        self, costmap: Costmap, pose: np.ndarray, lookouts: np.ndarray, nearby: np.ndarray, now: float
    ) -> Path | None:
        """None to turn on the spot."""
        self._visited = np.concatenate([self._visited, pose[None, :2]])
        if now > self._ends_at:
            lookout = nearest_unvisited(costmap, pose, self._visited, lookouts)
            target = least_visited(costmap, pose, self._visited, nearby) if lookout is None else lookout
            self._planner = Planner(pose[:2] if target is None else target, now)
            self._is_lookout, self._ends_at = lookout is not None, now + _TRIED_FOR
        if self._planner is None:
            return None
        path = self._planner.update(costmap, pose, nearby, now)
        if path and path.length > 0.25:
            return path
        self._visited = np.concatenate([self._visited, self._planner.goal[None]])
        self._planner, self._ends_at = None, now + (_LOOK_FOR if path and self._is_lookout else 0.3)
        return None
