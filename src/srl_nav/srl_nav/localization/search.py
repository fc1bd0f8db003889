"""Finds every pose on the map that one scan could have come from."""

import math
from functools import cached_property

import numpy as np
from numba import njit

from srl_nav.geometry.poses import compose
from srl_nav.mapping.map import Map
from srl_nav.mapping.surfaces import cast_scans

_HEADINGS = 120
_LANES = 128  # as many are summed, which fills whole vector registers
_UNIT = 0.04  # m in the table, whose bytes so reach 10 m
_MAX_PLACES = 60_000  # a larger floor gets a coarser lattice
_PER_PLACE = 4  # headings, as in the middle of a square room
_CANDIDATES = 48
_SHORT, _LONG = 7.0, 12.0  # units; the most that a beam costs, if it ends before a surface or behind it


class GlobalSearch:
    def __init__(self, place: Map) -> None:
        self._map = place

    @cached_property
    def _table(self) -> tuple[np.ndarray, np.ndarray]:
        """A lattice of places for the lidar, and the scan from each."""
        place = self._map
        floor = place.known & (place.surfaces.clearance > 0.13)
        stride = max(3, math.ceil(math.sqrt(floor.sum() / _MAX_PLACES)))
        points = place.grid.centre(stride * np.argwhere(floor[::stride, ::stride]))
        scans = cast_scans(place.surfaces, np.pad(points, [(0, 0), (0, 1)]), _HEADINGS, 255 * _UNIT)
        return points, np.rint(scans / _UNIT).astype(np.uint8)

    def candidates(self, echoes: np.ndarray) -> np.ndarray:
        """Rough poses, the likeliest first, no two of them close."""
        (points, scans), (lidar_x, lidar_y) = self._table, self._map.lidar
        x, y = echoes[:, 0] - lidar_x, echoes[:, 1] - lidar_y
        turns = np.arctan2(y, x) * _HEADINGS / math.tau
        central = np.argsort(np.abs(turns - np.rint(turns)), kind="stable")
        beams, first = np.unique(np.rint(turns[central]).astype(int) % _HEADINGS, return_index=True)
        ranges = np.minimum(np.hypot(x, y)[central[first]] / _UNIT, 255).astype(np.float32)
        stride = 1 + len(beams) // 80
        costs, headings = _best_headings(scans, beams[::stride].copy(), ranges[::stride].copy())
        count = min(40 * _CANDIDATES, costs.size)
        best = np.argpartition(costs.ravel(), count - 1)[:count] if count else np.zeros(0, int)
        best = best[np.argsort(costs.flat[best], kind="stable")]
        lidars = np.column_stack([points[best // _PER_PLACE], headings.flat[best] * math.tau / _HEADINGS])
        return compose(_apart(lidars), (-lidar_x, -lidar_y, 0.0))


@njit(cache=True, fastmath=True)
def _best_headings(scans: np.ndarray, beams: np.ndarray, ranges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    costs = np.full((len(scans), _PER_PLACE), np.float32(1e9))
    headings = np.zeros((len(scans), _PER_PLACE), np.int64)
    twice, total = np.zeros(_HEADINGS + _LANES, np.float32), np.empty(_LANES, np.float32)
    for row in range(len(scans)):
        for beam in range(_HEADINGS):
            twice[beam] = twice[beam + _HEADINGS] = scans[row, beam]
        total[:], worst = 0, 0
        for index in range(len(beams)):
            first, measured = (
                np.uint64(beams[index]),
                ranges[index],
            )  # unsigned: no check for a negative index
            for heading in range(_LANES):
                beyond = measured - twice[first + np.uint64(heading)]
                total[heading] += max(min(beyond, np.float32(_LONG)), min(-beyond, np.float32(_SHORT)))
        for heading in range(_HEADINGS):
            cost = total[heading]
            if (
                cost < costs[row, worst]
                and total[(heading - 1) % _HEADINGS] > cost <= total[(heading + 1) % _HEADINGS]
            ):
                costs[row, worst], headings[row, worst] = cost, heading
                for other in range(_PER_PLACE - 1, -1, -1):
                    worst = other if costs[row, other] >= costs[row, worst] else worst
    return costs, headings


@njit(cache=True)
def _apart(poses: np.ndarray) -> np.ndarray:
    kept, count = np.empty((_CANDIDATES, 3)), 0
    for pose in poses:
        for other in range(count):
            close = (pose[0] - kept[other, 0]) ** 2 + (pose[1] - kept[other, 1]) ** 2 < 0.32**2
            if close and math.cos(pose[2] - kept[other, 2]) > 0.95:
                break
        else:
            kept[count], count = pose, count + 1
            if count == _CANDIDATES:
                break
    return kept[:count]
