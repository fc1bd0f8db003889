"""Takes people out of the keyframes: small things that most other views of their spot see through.

The grid's own count misses them where nothing behind gives an echo, and where a foot rests for a few scans.
"""

import math
from collections.abc import Sequence

import numpy as np
from numba import njit
from scipy.spatial import KDTree

from srl_nav.geometry.poses import compose

_BINS = 360
_WITNESSES = 40  # keyframes
_WIDEST, _JOINED = 0.7, 0.12  # m; of a person, and between the echoes of one thing
_SAME = 0.06  # m
_SILENT_REACH = 3.2  # m within which every lidar would have had an echo of a person
_STAYS = 0.4  # the share of views that see a thing that is really there


def without_passers_by(
    poses: np.ndarray, scans: Sequence[np.ndarray], lidar: tuple[float, float]
) -> list[np.ndarray]:
    """Their echoes become rays that are clear that far."""
    lidars, origin = compose(poses, (*lidar, 0.0)), np.array(lidar)
    ranges = np.array([_polar(rays[:, :2] - origin, rays[:, 2] > 0) for rays in scans])
    witnesses = KDTree(lidars[:, :2]).query(lidars[:, :2], list(range(1, min(_WITNESSES, len(poses)) + 1)))[1]
    cleaned = [rays.copy() for rays in scans]
    for key, rays in enumerate(cleaned):
        hits = np.flatnonzero(rays[:, 2])
        rays[
            hits[
                _has_moved(
                    rays[hits, :2] - origin, lidars[key], lidars[witnesses[key]], ranges[witnesses[key]]
                )
            ],
            2,
        ] = 0
    return cleaned


@njit(cache=True)
def _polar(ends: np.ndarray, is_hit: np.ndarray) -> np.ndarray:
    """The nearest echo in each direction: inf where there was none, and NaN where nothing is known."""
    ranges = np.full(_BINS, np.nan)
    for row, (x, y) in enumerate(ends):
        index, length = (
            round(math.atan2(y, x) * _BINS / math.tau) % _BINS,
            math.hypot(x, y) if is_hit[row] else np.inf,
        )
        if not ranges[index] < length:
            ranges[index] = length
    return ranges


@njit(cache=True)
def _has_moved(echoes: np.ndarray, lidar: np.ndarray, others: np.ndarray, ranges: np.ndarray) -> np.ndarray:
    moved, start, cos, sin = np.zeros(len(echoes), np.bool_), 0, math.cos(lidar[2]), math.sin(lidar[2])
    for end in range(1, len(echoes) + 1):
        x, y = echoes[end - 1]
        if end < len(echoes) and math.hypot(
            echoes[end, 0] - x, echoes[end, 1] - y
        ) < _JOINED + 0.02 * math.hypot(x, y):
            continue
        width = math.hypot(echoes[start, 0] - x, echoes[start, 1] - y)
        if width < _WIDEST:
            seen = missed = 0.0
            for x, y in echoes[start : end : 1 + (end - start) // 4]:
                votes = _votes(
                    lidar[0] + cos * x - sin * y, lidar[1] + sin * x + cos * y, width, others, ranges
                )
                seen, missed = seen + votes[0], missed + votes[1]
            moved[start:end] = seen < _STAYS * (seen + missed)
        start = end
    return moved


@njit(cache=True)
def _votes(x: float, y: float, width: float, lidars: np.ndarray, ranges: np.ndarray) -> tuple[float, float]:
    """How much the views speak for a thing at this spot, and against. Beams can miss a thin or far one."""
    seen = missed = 0.0
    for row, (from_x, from_y, yaw) in enumerate(lidars):
        length = math.hypot(x - from_x, y - from_y)
        if length < 0.25:
            missed += length < 0.1  # the robot has stood there
            continue
        middle = round((math.atan2(y - from_y, x - from_x) - yaw) * _BINS / math.tau)
        spread, nearest, found = 1 + int(0.7 * _SAME / length * _BINS / math.tau), np.nan, False
        for index in range(middle - spread, middle + spread + 1):
            other = ranges[row, index % _BINS]
            found |= abs(other - length) < _SAME + 0.02 * length
            nearest = other if np.isnan(nearest) or other < nearest else nearest
        if found:
            seen += 1
        elif nearest > length and (nearest < np.inf or length < _SILENT_REACH):
            missed += min(1.0, (width + 0.01) / (0.025 * length))
    return seen, missed
