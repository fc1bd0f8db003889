"""Whether the robot is at its goal, and whether it is getting anywhere."""

import math
from typing import NamedTuple

import numpy as np

_CLOSE, _ALIGNED = 0.035, 0.05  # m, rad
_PROGRESS = 0.3  # m


class Goal(NamedTuple):
    point: np.ndarray
    yaw: float | None


class GoalChecker:
    """The robot steers for the goal itself, and may then come to rest anywhere within `radius`."""

    def __init__(self, goal: Goal, radius: float) -> None:
        self.goal, self._radius, self._is_there = goal, radius, False

    def is_there(self, pose: np.ndarray, can_come_closer: bool) -> bool:
        limit = min(_CLOSE, self._radius) if can_come_closer and not self._is_there else self._radius
        self._is_there = math.dist(pose[:2], self.goal.point) < limit
        return self._is_there

    def turn_left(self, pose: np.ndarray) -> float:
        """0 once the heading will do."""
        error = 0.0 if self.goal.yaw is None else math.remainder(self.goal.yaw - pose[2], math.tau)
        return error if abs(error) > _ALIGNED else 0.0


class ProgressChecker:
    def __init__(self) -> None:
        self._anchor: tuple[float, np.ndarray] | None = None

    def stalled_for(self, now: float, position: np.ndarray) -> float:
        if self._anchor is None or math.dist(position[:2], self._anchor[1]) > _PROGRESS:
            self._anchor = now, position[:2]
        return now - self._anchor[0]
