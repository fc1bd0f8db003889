"""Where a robot drives while it is not sure of its pose."""

import math

import numpy as np

from srl_nav.geometry.poses import from_frame, to_frame
from srl_nav.mapping.recent_scans import Surroundings
from srl_nav.planning.costmap import NO_POINTS, Costmap
from srl_nav.planning.obstacles import Obstacles, Present
from srl_nav.planning.path import Path
from srl_nav.planning.places import least_visited, nearest_unvisited
from srl_nav.planning.planner import Planner

LOOK_TURN = 0.75  # rad at a time, so that the camera's views overlap
_TRIED_FOR = 20.0  # s to reach one place
_LOOK_FOR, _ROAM_FOR = 3.0, 8.0  # s, on reaching a lookout, and on finding no way to one
_ROAMS = 4.0  # m from the middle of its own little map


class Lookouts:
    """To the nearest place on the map from which the best guess of the pose differs from its rival."""

    def __init__(self) -> None:
        self._visited = NO_POINTS
        self._planner: Planner | None = None
        self._ends_at = self._looks_until = -math.inf

    def is_looking(self, now: float) -> bool:
        return now < self._looks_until

    def path(
        self, costmap: Costmap, pose: np.ndarray, lookouts: np.ndarray, around: Surroundings, now: float
    ) -> Path | None:
        self._visited = np.concatenate([self._visited, pose[None, :2]])
        if now > self._ends_at:
            lookout = nearest_unvisited(costmap, pose, self._visited, lookouts)
            self._planner = None if lookout is None else Planner(lookout, now)
            self._ends_at = now + (_TRIED_FOR if self._planner else 0.5)
        if (planner := self._planner) is None:
            return None
        path = planner.update(costmap, pose, Present.of(from_frame(pose, around.still)), now)
        if path and path.length > 0.25:
            return path
        self._visited, self._planner = np.concatenate([self._visited, planner.goal[None]]), None
        if path and planner.has_way:
            self._ends_at = self._looks_until = now + _LOOK_FOR
        else:
            self._ends_at = now + _ROAM_FOR
        return None


class Roaming:
    """To wherever it has not been, by odometry and its own scans, as its guess on the map may be wrong."""

    def __init__(self, radius: float) -> None:
        self._radius, self._visited = radius, NO_POINTS
        self._obstacles: Obstacles | None = None
        self._planner: Planner | None = None
        self._middle, self._ends_at = np.zeros(2), -math.inf

    def see(self, odom: np.ndarray, around: Surroundings, now: float) -> None:
        if self._obstacles is None or math.dist(odom[:2], self._middle) > _ROAMS:
            self._obstacles = Obstacles(Costmap.open_ground(odom[None, :2], self._radius))
            self._middle, self._planner, self._ends_at = odom[:2], None, now + 1.0
        self._obstacles.see(odom, around, now)
        self._visited = np.concatenate([self._visited, odom[None, :2]])

    def path(self, odom: np.ndarray, pose: np.ndarray, fence: np.ndarray, now: float) -> Path | None:
        """In the frame of `pose`. It also keeps clear of the `fence`, which is in the robot's."""
        assert self._obstacles
        costmap = self._obstacles.costmap
        obstacles = np.concatenate([self._obstacles.present.unmapped, from_frame(odom, fence)])
        if now > self._ends_at:
            target = least_visited(costmap, odom, self._visited, obstacles)
            self._planner = None if target is None else Planner(target, now)
            self._ends_at = now + (_TRIED_FOR if self._planner else 1.0)
        if (planner := self._planner) is None:
            return None
        path = planner.update(costmap, odom, Present.of(obstacles), now)
        if not (path and planner.has_way and 0.4 < path.length < 3 * _ROAMS):
            self._visited, self._ends_at = np.concatenate([self._visited, planner.goal[None]]), now + 0.2
            self._planner = None
        return path and Path(from_frame(pose, to_frame(odom, path.points)))
