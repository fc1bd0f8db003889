"""A path, how far along it the robot is, and the points on it to steer for."""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from srl_nav.geometry.poses import to_frame

_AHEAD = 16  # points of the path that are looked at
_ROOMY = 0.1  # m beyond the radius


class Guidance(NamedTuple):
    """In the robot's frame."""

    near: np.ndarray  # the furthest point ahead that a straight line reaches
    far: np.ndarray
    goal: np.ndarray
    room: float  # the least along the way there, beyond the robot's radius
    obstacles: np.ndarray


class Path:
    def __init__(self, points: np.ndarray) -> None:
        self.points = points  # those still ahead, 5 cm apart

    @property
    def length(self) -> float:
        return 0.05 * (len(self.points) - 1)

    def advance(self, position: np.ndarray) -> float:
        """Drop what has been passed, and return how far off the path the robot is."""
        distances = np.hypot(*(self.points[:_AHEAD] - position[:2]).T)
        self.points = self.points[distances.argmin() :]
        return float(distances.min())

    def is_blocked(self, obstacles: np.ndarray, radius: float) -> bool:
        ahead = self.points[4:60:2]
        return bool(len(obstacles)) and bool(
            (np.linalg.norm(ahead[:, None] - obstacles, axis=2) < radius).any()
        )

    def guidance(self, pose: np.ndarray, obstacles: np.ndarray, radius: float) -> Guidance:
        seen = to_frame(pose, np.concatenate([self.points[:_AHEAD], self.points[-1:], obstacles]))
        count = min(len(self.points), _AHEAD)
        ahead, goal, obstacles = seen[:count], seen[count], seen[count + 1 :]
        near, far, room = _steering_points(ahead, len(self.points) <= _AHEAD, obstacles, radius)
        return Guidance(near, far, goal, room, obstacles)


@njit(cache=True, fastmath=True)
def _clearance(obstacles: np.ndarray, ax: float, ay: float, bx: float, by: float) -> float:
    """Of the line from a to b."""
    dx, dy, least = bx - ax, by - ay, 1e6
    inverse = 1 / (dx * dx + dy * dy + 1e-12)
    for row in range(len(obstacles)):
        px, py = obstacles[row, 0] - ax, obstacles[row, 1] - ay
        along = min(max((px * dx + py * dy) * inverse, 0.0), 1.0)
        least = min(least, (px - along * dx) ** 2 + (py - along * dy) ** 2)
    return math.sqrt(least)


@njit(cache=True)
def _steering_points(
    ahead: np.ndarray, ends: bool, obstacles: np.ndarray, radius: float
) -> tuple[np.ndarray, np.ndarray, float]:
    """Each point is first moved to the middle of any gap, since a cell's centre is too coarse for a door."""
    moved, rooms = ahead.copy(), np.empty(len(ahead))
    for index in range(len(ahead)):
        x, y = ahead[index]
        rooms[index] = _clearance(obstacles, x, y, x, y)
        if rooms[index] > radius + _ROOMY or (ends and index == len(ahead) - 1):
            continue
        tx, ty = ahead[min(index + 3, len(ahead) - 1)] - ahead[max(index - 3, 0)]
        best, scale = rooms[index], 0.01 / (math.hypot(tx, ty) + 1e-9)
        for shift in range(-8, 9):
            px, py = x - ty * scale * shift, y + tx * scale * shift
            room = _clearance(obstacles, px, py, px, py)
            worth = min(room, radius + _ROOMY) - 0.002 * abs(shift)
            if worth > best:
                best, rooms[index], moved[index, 0], moved[index, 1] = worth, room, px, py
    own, chosen = _clearance(obstacles, 0.0, 0.0, 0.0, 0.0), min(2, len(ahead) - 1)
    for index in range(min(10, len(ahead) - 1), chosen, -1):
        wanted = min(own, rooms[1 : index + 1].min(), radius + _ROOMY) - 0.008
        if _clearance(obstacles, 0.0, 0.0, moved[index, 0], moved[index, 1]) > wanted:
            chosen = index
            break
    return moved[chosen], moved[min(13, len(ahead) - 1)], rooms[:10].min() - radius
