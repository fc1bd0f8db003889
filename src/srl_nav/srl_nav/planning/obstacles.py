"""What the scans show now: the robot's close surroundings, and things that the map lacks."""

import math
from collections import deque

import numpy as np
from numba import njit

from srl_nav.geometry.poses import from_frame, to_frame
from srl_nav.planning.costmap import NO_POINTS, Costmap
from srl_nav.sensing.rays import echoes

_NEARBY = 1.3  # m
_MARKED_WITHIN = 3.0  # m
_SCANS_KEPT = 4  # so that a gap in one scan hides nothing
_SECTORS = 180


class Obstacles:
    """All points are in the map's frame."""

    def __init__(self) -> None:
        self._scans: deque[np.ndarray] = deque([NO_POINTS], maxlen=_SCANS_KEPT)
        self.unmapped = NO_POINTS

    @property
    def nearby(self) -> np.ndarray:
        return np.concatenate(self._scans)

    def see(self, pose: np.ndarray, rays: np.ndarray, costmap: Costmap | None = None) -> None:
        """With a costmap, what it lacks is kept until beams show that it has gone."""
        points = _steadied(echoes(rays))
        distances, placed = np.hypot(*points.T), from_frame(pose, points)
        self._scans.append(placed[distances < _NEARBY])
        if costmap is None:
            return
        new = placed[(distances < _MARKED_WITHIN) & (costmap.clearance[costmap.grid.index(placed)] > 0.09)]
        if len(new) or len(self.unmapped):
            points = np.concatenate([new, self.unmapped[~_seen_through(to_frame(pose, self.unmapped), rays)]])
            self.unmapped = points[np.unique(np.rint(points / 0.05) @ (1e5, 1), return_index=True)[1]]


@njit(cache=True)
def _steadied(points: np.ndarray) -> np.ndarray:
    """Each echo averaged with its close neighbours. Range noise alone would shut a tight door."""
    result = np.empty_like(points)
    for index in range(len(points)):
        x = y = count = 0.0
        for other in range(max(0, index - 2), min(len(points), index + 3)):
            if (points[other, 0] - points[index, 0]) ** 2 + (
                points[other, 1] - points[index, 1]
            ) ** 2 < 0.04**2:
                x, y, count = x + points[other, 0], y + points[other, 1], count + 1
        result[index] = x / count, y / count
    return result


@njit(cache=True)
def _seen_through(points: np.ndarray, rays: np.ndarray) -> np.ndarray:
    """Which points every ray around their direction has passed."""
    reach, per_radian = np.full(_SECTORS, np.inf), _SECTORS / (2 * math.pi)
    for x, y, _ in rays:
        sector = round(math.atan2(y, x) * per_radian)
        reach[sector] = min(reach[sector], math.hypot(x, y))
    gone = np.zeros(len(points), np.bool_)
    for index, (x, y) in enumerate(points):
        sector = round(math.atan2(y, x) * per_radian)
        gone[index] = (
            math.hypot(x, y) + 0.15 < min(reach[sector - 1], reach[sector], reach[sector + 1]) < np.inf
        )
    return gone
