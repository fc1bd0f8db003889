"""The surfaces that a few keyframes show, to match a new scan against."""

import math
from collections.abc import Sequence

import numpy as np
from numba import njit

from srl_nav.geometry.grid import Grid
from srl_nav.geometry.poses import from_frame
from srl_nav.mapping.occupancy import CELL, OccupancyGrid
from srl_nav.mapping.scan_matching import thinned
from srl_nav.mapping.surfaces import Surfaces, surfaces_of

_REACH = 12.0  # m; further echoes are too few and too rough to be worth a larger grid


def submap(poses: Sequence[np.ndarray], outlines: Sequence[np.ndarray]) -> Surfaces:
    at = np.repeat(np.array(poses), [len(points) for points in outlines], axis=0)
    points = from_frame(at, np.concatenate(outlines))
    occupancy = OccupancyGrid(np.concatenate([[poses[0][:2]], points]))
    occupancy.add_echoes(points, at[:, :2] - points)
    return surfaces_of(occupancy, far_field=False)


def overlap(surfaces: Surfaces, echoes: np.ndarray, pose: np.ndarray) -> float:
    """The share of a scan that lies on the surfaces."""
    width, height = surfaces.clearance.shape
    cells = Grid(surfaces.origin, CELL, (width, height)).index(from_frame(pose, thinned(echoes)))
    return float(np.mean(surfaces.clearance[cells] < 0.08))


@njit(cache=True)
def outline(echoes: np.ndarray) -> np.ndarray:
    """The echoes, and points between those that lie on one line: one scan alone is too sparse to match."""
    count = len(echoes)
    straight, points = np.zeros(count, np.bool_), []
    for index in range(count):
        (ax, ay), (bx, by) = echoes[index - 1] - echoes[index], echoes[(index + 1) % count] - echoes[index]
        span, length = math.hypot(bx - ax, by - ay), math.hypot(echoes[index, 0], echoes[index, 1])
        widest = min(1.5, 4 * length * 2 * math.pi / count + 0.1)
        straight[index] = abs(ax * by - ay * bx) < 0.025 * span and span < widest and ax * bx + ay * by < 0
    for index in range(count):
        (x, y), following = echoes[index], (index + 1) % count
        dx, dy = echoes[following, 0] - x, echoes[following, 1] - y
        pieces = math.ceil(math.hypot(dx, dy) / 0.06) if straight[index] or straight[following] else 1
        for piece in range(pieces if math.hypot(x, y) < _REACH else 0):
            points.append((x + dx * piece / pieces, y + dy * piece / pieces))
    return np.array(points).reshape(-1, 2)
