"""A path, how far along it the robot is, and the points on it to steer for."""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

SPACING = 0.05  # m between a path's points
_AHEAD = 16  # points of the path that are looked at
_ROOMY = 0.1  # m beyond the radius


class Guidance(NamedTuple):
    """In the robot's frame."""

    near: np.ndarray  # the furthest point ahead that a straight line reaches
    far: np.ndarray
    goal: np.ndarray
    room: float  # the least along the way there, beyond the robot's radius


class Path:
    def __init__(self, points: np.ndarray) -> None:
        self.points = points  # those still ahead

    @property
    def length(self) -> float:
        return SPACING * (len(self.points) - 1)

    def advance(self, position: np.ndarray) -> float:
        """Drop what has been passed, and return how far off the path the robot is."""
        self.points = self.points[nearest_ahead(self.points, position) :]
        return math.dist(self.points[0], position[:2])


@njit(cache=True)
def nearest_ahead(points: np.ndarray, position: np.ndarray) -> int:
    return int(((points[:_AHEAD, 0] - position[0]) ** 2 + (points[:_AHEAD, 1] - position[1]) ** 2).argmin())


@njit(cache=True)
def first_near(points: np.ndarray, obstacles: np.ndarray, radius: float) -> tuple[int, int]:
    """The first of the points that is within `radius` of an obstacle, and that obstacle; -1 if none is."""
    for index in range(0, len(points), 2):
        for row in range(len(obstacles)):
            if (points[index, 0] - obstacles[row, 0]) ** 2 + (
                points[index, 1] - obstacles[row, 1]
            ) ** 2 < radius**2:
                return index, row
    return -1, -1


@njit(cache=True)
def seen_from(pose: np.ndarray, points: np.ndarray) -> np.ndarray:
    """`to_frame`, for compiled code."""
    cos, sin, seen = math.cos(pose[2]), math.sin(pose[2]), np.empty((len(points), 2))
    for index in range(len(points)):
        x, y = points[index, 0] - pose[0], points[index, 1] - pose[1]
        seen[index, 0], seen[index, 1] = cos * x + sin * y, cos * y - sin * x
    return seen


@njit(cache=True)
def guidance_along(
    points: np.ndarray, pose: np.ndarray, lead: np.ndarray, obstacles: np.ndarray, radius: float
) -> Guidance:
    """For the robot once it has made the motion `lead` from `pose`. `obstacles` are as seen from there."""
    ahead, goal = (
        seen_from(lead, seen_from(pose, points[:_AHEAD])),
        seen_from(lead, seen_from(pose, points[-1:])),
    )
    xs, ys = obstacles[:, 0].copy(), obstacles[:, 1].copy()
    moved, rooms = _centred(ahead, len(points) <= _AHEAD, xs, ys, radius)
    own, chosen = _clearance(xs, ys, 0.0, 0.0), min(2, len(ahead) - 1)
    for index in range(min(10, len(ahead) - 1), chosen, -1):
        wanted = min(own, rooms[1 : index + 1].min(), radius + _ROOMY) - 0.008
        if _line_clearance(xs, ys, moved[index, 0], moved[index, 1]) > wanted:
            chosen = index
            break
    return Guidance(moved[chosen], moved[min(13, len(ahead) - 1)], goal[0], rooms[:10].min() - radius)


@njit(cache=True, fastmath=True)
def _clearance(xs: np.ndarray, ys: np.ndarray, x: float, y: float) -> float:
    least = 1e6
    for row in range(len(xs)):
        least = min(least, (xs[row] - x) ** 2 + (ys[row] - y) ** 2)
    return math.sqrt(least)


@njit(cache=True, fastmath=True)
def _line_clearance(xs: np.ndarray, ys: np.ndarray, x: float, y: float) -> float:
    """Of the line from the robot to a point."""
    least, inverse = 1e6, 1 / (x * x + y * y + 1e-12)
    for row in range(len(xs)):
        along = min(max((xs[row] * x + ys[row] * y) * inverse, 0.0), 1.0)
        least = min(least, (xs[row] - along * x) ** 2 + (ys[row] - along * y) ** 2)
    return math.sqrt(least)


@njit(cache=True)
def _centred(
    ahead: np.ndarray, ends: bool, xs: np.ndarray, ys: np.ndarray, radius: float
) -> tuple[np.ndarray, np.ndarray]:
    """Each point moved to the middle of any gap, since a cell's centre is too coarse for a door; its room."""
    moved, rooms = ahead.copy(), np.empty(len(ahead))
    for index in range(len(ahead)):
        x, y = ahead[index]
        rooms[index] = _clearance(xs, ys, x, y)
        if rooms[index] > radius + _ROOMY or (ends and index == len(ahead) - 1):
            continue
        later, earlier = ahead[min(index + 3, len(ahead) - 1)], ahead[max(index - 3, 0)]
        tx, ty = later[0] - earlier[0], later[1] - earlier[1]
        best, scale = rooms[index], 0.01 / (math.hypot(tx, ty) + 1e-9)
        for side in (-1, 1):
            for shift in range(1, 9):
                px, py = x - ty * scale * side * shift, y + tx * scale * side * shift
                room = _clearance(xs, ys, px, py)
                worth = min(room, radius + _ROOMY) - 0.002 * shift
                if worth <= best:
                    break
                best, rooms[index], moved[index, 0], moved[index, 1] = worth, room, px, py
    return moved, rooms
