"""The present, laid over the map: things that the map lacks, and its surfaces that have gone."""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from srl_nav.mapping.recent_scans import MOVING, SECTORS, SIGHT, STILL, Surroundings, sector_of
from srl_nav.planning.costmap import NO_POINTS, Costmap, cells_around

# A cell's columns. An echo adds `_HIT` to its score, and a beam that passes takes 1.
_X, _Y, _SCORE, _SEEN_FOR, _LAST_SEEN, _WALKED_AT = range(6)
_HIT, _TOP_SCORE = 3, 6
# Seconds of sight for which a thing must stay to count at all, to count once out of sight, and to be lasting.
_SETTLES, _REMEMBERED, _LASTS = 0.55, 1.5, 5.0
_JUST_NOW = 1.5  # s
# Where someone has walked, whatever stands is first left to the controller, and later must be seen to last.
_STRIDE, _PASSING, _LINGERING = 7, 8.0, 45.0  # cells, s, s
_ON_THE_MAP = 0.09  # m from a mapped surface
_GONE_AFTER = 10  # scans in a row that see through it
_DOUBTED = 1.2  # m
_SAME_PIECE = 0.7  # m; so near one that has gone, a surface counts as gone too until it is seen


class Present(NamedTuple):
    """What a plan must heed besides the map."""

    unmapped: np.ndarray  # what has stood still for a moment, and has not been seen to go
    in_sight: np.ndarray  # those of them that were seen just now
    lasting: np.ndarray  # those that were seen for longer than most people stand
    gone: np.ndarray  # which points of the map's surface
    beyond_doubt: np.ndarray | None = None  # `unmapped`, less the low things that need a closer look
    low: np.ndarray = NO_POINTS  # those of `unmapped` that the camera alone has plainly seen

    @classmethod
    def of(cls, points: np.ndarray) -> "Present":
        return cls(points, points, points, np.zeros(0, bool))

    def with_low_things(self, points: np.ndarray, certain: np.ndarray, plain: np.ndarray) -> "Present":
        """Only the `certain` ones shut a way for good. At the rest, the robot goes to look."""
        unmapped, in_sight, lasting = map(
            np.concatenate, zip(self[:3], (points, certain, certain), strict=True)
        )
        beyond_doubt = np.concatenate([self.unmapped, certain]) if len(certain) < len(points) else None
        return Present(unmapped, in_sight, lasting, self.gone, beyond_doubt, plain)


class Obstacles:
    """All points are in the map's frame."""

    def __init__(self, costmap: Costmap) -> None:
        self.costmap, self._cells = costmap, np.zeros((*costmap.grid.shape, 6), np.float32)
        self._marked = np.zeros((0, 2), np.int64)
        self._misses = np.zeros(len(costmap.surface), np.int64)
        self._is_doubted, self._is_confirmed = np.zeros((2, len(costmap.surface)), bool)
        self._is_mapped = costmap.clearance < _ON_THE_MAP
        self._now, self._seen_at = _LINGERING, 0.0  # its own clock, by which 0 is long ago; the caller's

    @property
    def present(self) -> Present:
        gone = (self._misses >= _GONE_AFTER) | (self._is_doubted & ~self._is_confirmed)
        return Present(*_sorted_out(self._cells, self._marked, self._now), gone)

    def doubt(self, point: np.ndarray) -> None:
        """The map's surfaces around it count as gone. Those that are seen after all are marked anew."""
        self._take_off_map(np.flatnonzero(np.hypot(*(self.costmap.surface - point).T) < _DOUBTED))

    def see(self, pose: np.ndarray, around: Surroundings, now: float) -> None:
        costmap, elapsed = self.costmap, min(max(now - self._seen_at, 0.01), 0.6)
        self._now, self._seen_at = self._now + elapsed, now
        grid, reach = (costmap.grid.origin, costmap.grid.cell, self._is_mapped), _reach(around.ranges[0])
        self._marked = _mark(self._cells, self._marked, *grid, pose, around.rays, reach, self._now, elapsed)
        counts = self._misses, self._is_confirmed
        self._take_off_map(_count_misses(*counts, costmap.surface, pose, around.ranges[0], reach))

    def _take_off_map(self, rows: np.ndarray) -> None:
        self._misses[rows] = _GONE_AFTER
        for point in self.costmap.surface[rows]:
            self._is_mapped[cells_around(self.costmap.cell(point), 2)] = False
            self._is_doubted |= np.abs(self.costmap.surface - point).max(axis=1) < _SAME_PIECE


@njit(cache=True)
def _reach(ranges: np.ndarray) -> np.ndarray:
    """How far all beams in and beside each sector have gone; 0 if it has none."""
    reach = np.zeros(SECTORS)
    for sector in range(SECTORS):
        if ranges[sector] < np.inf:
            reach[sector] = min(ranges[sector - 1], ranges[sector], ranges[sector + 1 - SECTORS], SIGHT)
    return reach


@njit(cache=True)
def _mark(
    cells: np.ndarray,
    marked: np.ndarray,
    origin: np.ndarray,
    size: float,
    is_mapped: np.ndarray,
    pose: np.ndarray,
    rays: np.ndarray,
    reach: np.ndarray,
    now: float,
    elapsed: float,
) -> np.ndarray:
    """Return the cells that are marked afterwards."""
    cos, sin = math.cos(pose[2]), math.sin(pose[2])
    kept, count = np.empty((len(marked) + len(rays), 2), np.int64), 0
    for i, j in marked:
        dx, dy = cells[i, j, _X] - pose[0], cells[i, j, _Y] - pose[1]
        length = math.sqrt(dx * dx + dy * dy)
        passed = reach[sector_of(cos * dx + sin * dy, cos * dy - sin * dx)] - length
        cells[i, j, _SCORE] -= passed > 0.02 + 0.05 * max(length - 0.5, 0.0)
        if cells[i, j, _SCORE] > 0:
            kept[count, 0], kept[count, 1], count = i, j, count + 1
    for ahead, left, kind in rays:
        x, y = pose[0] + cos * ahead - sin * left, pose[1] + sin * ahead + cos * left
        i, j = round((x - origin[0]) / size), round((y - origin[1]) / size)
        on_grid = 0 <= i < cells.shape[0] and 0 <= j < cells.shape[1]
        if kind == MOVING and on_grid and cells[i, j, _WALKED_AT] < now - 0.5:
            around = cells[max(i - _STRIDE, 0) : i + _STRIDE + 1, max(j - _STRIDE, 0) : j + _STRIDE + 1]
            around[:, :, _WALKED_AT] = now
        if kind != STILL or ahead**2 + left**2 > SIGHT**2 or not on_grid or is_mapped[i, j]:
            continue
        cell = cells[i, j]
        if cell[_SCORE] <= 0:
            cell[_X], cell[_Y], cell[_SEEN_FOR], cell[_LAST_SEEN] = x, y, 0.0, now
            kept[count, 0], kept[count, 1], count = i, j, count + 1
        cell[_X], cell[_Y] = 0.7 * cell[_X] + 0.3 * x, 0.7 * cell[_Y] + 0.3 * y
        cell[_SEEN_FOR] += min(now - cell[_LAST_SEEN], 2 * elapsed)  # a beam may miss it once
        cell[_SCORE], cell[_LAST_SEEN] = min(cell[_SCORE] + _HIT, _TOP_SCORE), now
    return kept[:count]


@njit(cache=True)
def _sorted_out(
    cells: np.ndarray, marked: np.ndarray, now: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    points, kinds = np.empty((len(marked), 2)), np.empty((3, len(marked)), np.bool_)
    for row, (i, j) in enumerate(marked):
        points[row, 0], points[row, 1], seen_for = cells[i, j, _X], cells[i, j, _Y], cells[i, j, _SEEN_FOR]
        since_walked, in_sight = now - cells[i, j, _WALKED_AT], now - cells[i, j, _LAST_SEEN] < _JUST_NOW
        counts = seen_for > (_LASTS if since_walked < _PASSING else _SETTLES if in_sight else _REMEMBERED)
        kinds[0, row], kinds[1, row] = counts, counts and in_sight
        kinds[2, row] = seen_for > _LASTS and (in_sight or since_walked > _LINGERING)
    return points[kinds[0]], points[kinds[1]], points[kinds[2]]


@njit(cache=True)
def _count_misses(
    misses: np.ndarray,
    is_confirmed: np.ndarray,
    surface: np.ndarray,
    pose: np.ndarray,
    ranges: np.ndarray,
    reach: np.ndarray,
) -> np.ndarray:
    """Return the rows that have now gone."""
    cos, sin, gone = math.cos(pose[2]), math.sin(pose[2]), np.zeros(len(surface), np.bool_)
    for row in range(len(surface)):
        dx, dy = surface[row, 0] - pose[0], surface[row, 1] - pose[1]
        if dx * dx + dy * dy < (SIGHT - 0.3) ** 2 and misses[row] < _GONE_AFTER:
            length, sector = math.sqrt(dx * dx + dy * dy), sector_of(cos * dx + sin * dy, cos * dy - sin * dx)
            if reach[sector] > 0.12 + 1.05 * length:
                misses[row] += 1
            elif abs(ranges[sector] - length) < 0.06 + 0.03 * length:
                misses[row], is_confirmed[row] = 0, True
            gone[row] = misses[row] == _GONE_AFTER
    return np.flatnonzero(gone)
