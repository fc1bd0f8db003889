"""The occupancy grid: what the rays of all scans have shown of each cell."""

import math
from typing import Any

import numpy as np
from numba import njit

from srl_nav.errors import FitError
from srl_nav.geometry.grid import Grid
from srl_nav.geometry.poses import from_frame

CELL = 0.05
MAX_SPAN = 200.0  # m; a building of 100 m fits, however it is turned
# A cell's sums. Echoes are weighted by their precision, and placed from the cell's centre.
WEIGHT, X, Y, VIEW_X, VIEW_Y, HITS, PASSES, SEEN = range(8)
FROM_AFAR, FROM_NEARBY = 1.0, 2.0  # values of SEEN
_NEARBY = 2.0  # m
_PADDING = 12  # cells kept around what has been seen


class OccupancyGrid:
    def __init__(self, extent: np.ndarray) -> None:
        """It covers the points of `extent`, and grows with what is added."""
        self.origin = np.rint(extent[0] / CELL) * CELL
        self.sums = np.zeros((1, 1, 8), np.float32)
        self._grow_to_hold(extent)

    @property
    def grid(self) -> Grid:
        return Grid(self.origin, CELL, (self.sums.shape[0], self.sums.shape[1]))

    def add_scan(self, pose: np.ndarray, rays: np.ndarray, lidar: tuple[float, float]) -> None:
        placed = from_frame(pose, np.concatenate([[lidar], rays[:, :2]]))
        self._grow_to_hold(placed, spare=40)
        _add_passes(self.sums, placed[0] - self.origin, placed[1:] - self.origin, rays[:, 2] > 0)
        hits = placed[1:][rays[:, 2] > 0]
        self.add_echoes(hits, placed[0] - hits)

    def add_echoes(self, points: np.ndarray, views: np.ndarray) -> None:
        """`views` lead from each point to the lidar that saw it. The grid must hold the points."""
        _add_echoes(self.sums, points - self.origin, views)

    def _grow_to_hold(self, points: np.ndarray, spare: int = 0) -> None:
        low, high = (np.array([points.min(axis=0), points.max(axis=0)]) - self.origin) / CELL
        before = np.maximum(_PADDING - np.floor(low), 0)
        after = np.maximum(np.ceil(high) + _PADDING + 1 - self.sums.shape[:2], 0)
        if not (before.any() or after.any()):
            return
        if not (before + after + self.sums.shape[:2]).max() * CELL <= MAX_SPAN:
            raise FitError(f"the map spans over {MAX_SPAN:.0f} m, the limit")
        before, after = ((side + spare * (side > 0)).astype(int) for side in (before, after))
        old, self.sums = self.sums, np.zeros((*(before + after + self.sums.shape[:2]), 8), np.float32)
        self.sums[before[0] :, before[1] :][: old.shape[0], : old.shape[1]] = old
        self.origin = self.origin - before * CELL


@njit(cache=True, inline="always")
def range_sigma(length: Any) -> Any:
    return 0.012 + 0.005 * length


@njit(cache=True)
def _add_echoes(sums: np.ndarray, points: np.ndarray, views: np.ndarray) -> None:
    for row in range(len(points)):
        x, y = points[row]
        i, j, length = round(x / CELL), round(y / CELL), math.hypot(views[row, 0], views[row, 1])
        weight = (range_sigma(0.0) / range_sigma(length)) ** 2
        sums[i, j, WEIGHT] += weight
        sums[i, j, X] += weight * (x - i * CELL)
        sums[i, j, Y] += weight * (y - j * CELL)
        sums[i, j, VIEW_X] += weight * views[row, 0] / (length + 1e-9)
        sums[i, j, VIEW_Y] += weight * views[row, 1] / (length + 1e-9)
        sums[i, j, HITS] += 1


@njit(cache=True)
def _add_passes(sums: np.ndarray, lidar: np.ndarray, ends: np.ndarray, is_hit: np.ndarray) -> None:
    for row in range(len(ends)):
        dx, dy = ends[row, 0] - lidar[0], ends[row, 1] - lidar[1]
        length = math.hypot(dx, dy)
        # Stop short: a beam that grazes a wall crosses the wall's own cells just before it ends.
        erases_to = length - 2 * CELL - 2 * range_sigma(length) if is_hit[row] else 0.0
        for step in range(int(length / CELL)):
            along = step * CELL
            i, j = (
                round((lidar[0] + dx * along / length) / CELL),
                round((lidar[1] + dy * along / length) / CELL),
            )
            if not is_hit[row] and sums[i : i + 2, j : j + 2, HITS].sum() > sums[i, j, PASSES]:
                break  # it lost its echo on this surface
            sums[i, j, PASSES] += along < erases_to
            sums[i, j, SEEN] = max(sums[i, j, SEEN], FROM_NEARBY if along < _NEARBY else FROM_AFAR)
