"""Where the robot can go in a world: random places, and shortest paths for scoring."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numba import njit
from scipy import ndimage

from srl_nav.errors import InputError
from srl_nav.geometry.grid import Grid
from srl_nav.planning.search import search, trace
from srl_nav.sim.collision import clearance, clearance_field

PLACE_CLEARANCE = 0.35
PLACE_SEPARATION = 0.5
_CELL = 0.025
_MAX_CELLS_ACROSS = 2400


class FreeSpace:
    """The positions that the robot can reach from home, within the box around `extent`."""

    def __init__(
        self, shapes: np.ndarray, extent: np.ndarray, home: Sequence[float], radius: float, gap: float = 0.0
    ) -> None:
        """With `gap`, only those that gaps of this width join to home."""
        self._shapes, self._radius = shapes, radius
        cell = max(_CELL, np.ptp(extent, axis=0).max() / _MAX_CELLS_ACROSS)
        self.grid = Grid.covering(extent, cell, margin=0.0)
        room = clearance_field(
            shapes, self.grid.origin, cell, *self.grid.shape, max(radius, PLACE_CLEARANCE) + 0.1
        )
        # On a coarse grid, a small robot's cells must still not join across a wall.
        regions, _ = ndimage.label(room > max(radius, 1.2 * cell, (gap - cell) / 2), np.ones((3, 3)))
        self.reachable = regions > 0
        if self.reachable.any():
            self.reachable &= regions == regions[self._nearest_cell(home)]
        self._roomy = self.grid.centre(np.argwhere(self.reachable & (room > PLACE_CLEARANCE - cell)))

    def contains(self, point: Sequence[float]) -> bool:
        if not self.reachable.any() or clearance(self._shapes, point[0], point[1]) <= self._radius:
            return False
        return math.dist(self.grid.centre(self._nearest_cell(point)), point[:2]) < 2 * self.grid.cell

    def random_place(
        self, rng: np.random.Generator, away_from: Sequence[float] | None
    ) -> tuple[float, float]:
        """A point drawn evenly from those that scoring allows as a start or goal."""
        for _ in range(2000 if len(self._roomy) else 0):
            centre = self._roomy[rng.integers(len(self._roomy))]
            x, y = (centre + self.grid.cell * (rng.random(2) - 0.5)).tolist()
            apart = away_from is None or math.dist((x, y), away_from[:2]) >= PLACE_SEPARATION
            if apart and clearance(self._shapes, x, y) >= max(PLACE_CLEARANCE, self._radius + 0.01):
                return x, y
        raise InputError(
            f"no room for random places {PLACE_CLEARANCE} m from every surface and {PLACE_SEPARATION} m apart"
        )

    def shortest_path(self, start: Sequence[float], goal: Sequence[float]) -> float:
        """Length of the shortest crash-free path: a grid path, pulled taut."""
        first, last = self._nearest_cell(start), self._nearest_cell(goal)
        cells = trace(search(self._cost, first, last)[1], last)
        ends = (np.array([start[:2], goal[:2]]) - self.grid.origin) / self.grid.cell
        points = np.concatenate([ends[:1], cells[:: 1 + len(cells) // 150], ends[1:]])
        return _taut_length(self.reachable, points) * self.grid.cell

    @cached_property
    def _cost(self) -> np.ndarray:
        return np.where(self.reachable, np.float32(1), np.float32(np.inf))

    def _nearest_cell(self, point: Sequence[float]) -> tuple[int, int]:
        i, j = self.grid.index(point)
        if not self.reachable[i, j]:
            cells = np.argwhere(self.reachable)
            i, j = cells[np.square(self.grid.centre(cells) - point[:2]).sum(axis=1).argmin()]
        return int(i), int(j)


@njit(cache=True)
def _taut_length(free: np.ndarray, points: np.ndarray) -> float:
    """The shortest chain of straight lines between a path's points, in cells."""
    lengths = np.zeros(len(points))
    for index in range(1, len(points)):
        gaps = np.hypot(points[:index, 0] - points[index, 0], points[:index, 1] - points[index, 1])
        for earlier in np.argsort(lengths[:index] + gaps):
            (x, y), (dx, dy), in_sight = points[earlier], points[index] - points[earlier], True
            for step in range(1, int(gaps[earlier]) if earlier < index - 1 else 0):
                if not free[round(x + dx * step / gaps[earlier]), round(y + dy * step / gaps[earlier])]:
                    in_sight = False
                    break
            if in_sight:
                lengths[index] = lengths[earlier] + gaps[earlier]
                break
    return lengths[-1]
