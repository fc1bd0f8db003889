"""Keeps a path to one goal, across the map and round what the robot sees now."""

import math

import numpy as np
from scipy.spatial import KDTree

from srl_nav.planning.costmap import NO_POINTS, Costmap
from srl_nav.planning.path import Path

_OFF_PATH = 0.3  # m
_REPLAN_AFTER = 0.5  # s
_PROGRESS = 0.1  # m
_STUCK_AFTER = 6.0  # s


class Planner:
    def __init__(self, goal: np.ndarray, now: float) -> None:
        self.goal = goal
        self.path: Path | None = None
        self._planned_at, self._progress_at, self._least = -math.inf, now, math.inf
        self._shut = NO_POINTS  # gaps that the map allows but the robot could not pass

    def update(self, costmap: Costmap, pose: np.ndarray, obstacles: np.ndarray, now: float) -> Path | None:
        """None while there is no way."""
        path = self.path
        if path and path.advance(pose) < _OFF_PATH:
            if path.length < self._least - _PROGRESS:
                self._least, self._progress_at = path.length, now
            if now - self._progress_at > _STUCK_AFTER and path.length > 0.8:
                self._shut = np.concatenate([self._shut, path.points[8:9]])
            elif now - self._planned_at < _REPLAN_AFTER or not path.is_blocked(
                obstacles, costmap.radius - 0.01
            ):
                return path
        elif path is None and now - self._planned_at < 2 * _REPLAN_AFTER:
            return None
        self.path = self._plan(costmap, pose, np.concatenate([obstacles, self._shut]))
        if self.path is None and len(self._shut):
            self.path, self._shut = self._plan(costmap, pose, obstacles), NO_POINTS
        self._planned_at, self._progress_at, self._least = now, now, math.inf
        return self.path

    def _plan(self, costmap: Costmap, pose: np.ndarray, obstacles: np.ndarray) -> Path | None:
        total, before = costmap.search(pose, self.goal, obstacles)
        return Path(costmap.path(before, self.goal)) if np.isfinite(total[costmap.cell(self.goal)]) else None


def nearest_unvisited(
    costmap: Costmap, pose: np.ndarray, visited: np.ndarray, points: np.ndarray
) -> np.ndarray | None:
    """Of these points, by the way there."""
    points = points[KDTree(visited).query(points)[0] > 0.5]
    ways = (
        costmap.search(pose, known_only=True)[0][costmap.grid.index(points)] if len(points) else np.zeros(0)
    )
    return points[ways.argmin()].astype(float) if np.isfinite(ways).any() else None


def least_visited(
    costmap: Costmap, pose: np.ndarray, visited: np.ndarray, obstacles: np.ndarray = NO_POINTS
) -> np.ndarray | None:
    """A roomy place not far off, as far as can be from where the robot has been."""
    total = costmap.search(pose, None, obstacles, known_only=True)[0]
    cells = 3 * np.argwhere((np.isfinite(total) & (costmap.clearance > costmap.radius + 0.08))[::3, ::3])
    if not len(cells):
        return None
    points, way = costmap.grid.centre(cells), total[tuple(cells.T)] * costmap.grid.cell
    novelty = np.minimum(KDTree(visited).query(points)[0], 2.5)
    return points[np.argmax((novelty + 0.01) * (way > 0.5) / (4.0 + way))]
