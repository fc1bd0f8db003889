"""Picks a place to drive to, when the goal is not the one."""

import numpy as np
from scipy.spatial import KDTree

from srl_nav.planning.costmap import NO_POINTS, Costmap


def nearest_unvisited(
    costmap: Costmap, pose: np.ndarray, visited: np.ndarray, points: np.ndarray
) -> np.ndarray | None:
    """Of these points, by the way there."""
    points = points[KDTree(visited).query(points)[0] > 0.5]
    if not len(points):
        return None
    ways = costmap.search(pose, known_only=True)[0][costmap.grid.index(points)]
    return points[ways.argmin()].astype(float) if np.isfinite(ways).any() else None


def least_visited(
    costmap: Costmap, pose: np.ndarray, visited: np.ndarray, obstacles: np.ndarray = NO_POINTS
) -> np.ndarray | None:
    """A roomy place not far off, as far as can be from where the robot has been."""
    points, way, _ = _roomy_places(costmap, pose, obstacles)
    if not len(points):
        return None
    novelty = np.minimum(KDTree(visited).query(points)[0], 2.5)
    return points[np.argmax((novelty + 0.01) * (way > 0.5) / (4.0 + way))]


def out_of_the_way(
    costmap: Costmap, pose: np.ndarray, obstacles: np.ndarray, other: np.ndarray
) -> np.ndarray:
    """A place close by at which someone can get past the robot, and clear of the point `other`."""
    points, way, room = _roomy_places(costmap, pose, obstacles)
    worth = 3 * np.minimum(room, 0.8) + np.minimum(np.hypot(*(points - other).T), 1.7) - 0.25 * way
    return points[worth.argmax()] if len(points) else pose[:2]


def _roomy_places(
    costmap: Costmap, pose: np.ndarray, obstacles: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A lattice of those that can be reached, the cost of the way to each, and its clearance."""
    total = costmap.search(pose, None, obstacles, known_only=True)[0]
    cells = 3 * np.argwhere(np.isfinite(total[::3, ::3]))
    points, index = costmap.grid.centre(cells), tuple(cells.T)
    room = np.minimum(costmap.clearance[index], KDTree(obstacles).query(points)[0])
    roomy = room > costmap.radius + 0.08
    return points[roomy], total[index][roomy] * costmap.grid.cell, room[roomy]
