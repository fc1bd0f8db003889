"""The surfaces that a few keyframes show, to match a new scan against."""

import math
from collections.abc import Sequence

import numpy as np
from numba import njit

from srl_nav.geometry.poses import from_frame
from srl_nav.mapping.occupancy import CELL, OccupancyGrid
from srl_nav.mapping.scan_matching import thinned
from srl_nav.mapping.surfaces import Surfaces, add_to_fields, cell_at, empty_fields, fit_lines, is_occupied

_REACH = 12.0  # m; further echoes are too few and too rough to be worth a larger grid


class Submap:
    """Keyframes can be added without building it all again, while they fit on its grid."""

    def __init__(self, poses: np.ndarray, outlines: Sequence[np.ndarray], spare: float = 0.0) -> None:
        self.beams = beams = _beams(
            poses, np.concatenate(outlines), np.array([len(each) for each in outlines])
        )
        x, y = np.concatenate([poses[:, :2], beams[:, 1]]).T.copy()
        self._bounds = np.array([(x.min() - spare, y.min() - spare), (x.max() + spare, y.max() + spare)])
        self._occupancy = occupancy = OccupancyGrid(self._bounds)
        self._occupied, self._rows = (
            np.zeros(occupancy.grid.shape, bool),
            np.zeros(occupancy.grid.shape, np.int32),
        )
        nothing = np.zeros((0, 2))
        closed = np.zeros_like(self._occupied)
        self.surfaces = Surfaces(
            occupancy.origin, nothing, nothing, nothing, *empty_fields(occupancy), closed
        )
        self._add(beams[:, 1], beams[:, 0] - beams[:, 1])

    def add(self, pose: np.ndarray, outline: np.ndarray) -> bool:
        """Whether nearly all of it fitted."""
        points = from_frame(pose, outline)
        inside = points[((points > self._bounds[0]) & (points < self._bounds[1])).all(axis=1)]
        self._add(inside, pose[:2] - inside)
        return len(inside) >= 0.9 * len(points)

    def _add(self, points: np.ndarray, views: np.ndarray) -> None:
        self._occupancy.add_echoes(points, views)
        surfaces, known = self.surfaces, len(self.surfaces.points)
        cells, count = _touched(
            self._occupancy.sums, self._occupied, self._rows, points - surfaces.origin, known
        )
        lines = np.concatenate([np.stack(surfaces[1:4]), np.zeros((3, count - known, 2))], axis=1)
        rows = self._rows[cells[:, 0], cells[:, 1]]
        lines[:, rows] = fit_lines(self._occupancy.sums, self._occupied, cells)
        add_to_fields(lines[0, known:], known, surfaces.nearest, surfaces.clearance)
        lines[0, rows] += surfaces.origin
        self.surfaces = surfaces._replace(points=lines[0], normals=lines[1], facing=lines[2])


@njit(cache=True)
def _beams(poses: np.ndarray, points: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """For each point of each keyframe, the robot's place and the point's."""
    beams, row = np.empty((len(points), 2, 2)), 0
    for (x, y, yaw), count in zip(poses, counts):  # noqa: B905
        cos, sin = math.cos(yaw), math.sin(yaw)
        for px, py in points[row : row + count]:
            beams[row, 0, 0], beams[row, 0, 1] = x, y
            beams[row, 1, 0], beams[row, 1, 1] = x + cos * px - sin * py, y + sin * px + cos * py
            row += 1
    return beams


@njit(cache=True)
def _touched(
    sums: np.ndarray, occupied: np.ndarray, rows: np.ndarray, points: np.ndarray, count: int
) -> tuple[np.ndarray, int]:
    """The occupied cells that these points fell in. New ones are numbered on from `count`."""
    cells, listed, found = np.empty((len(points), 2), np.int64), np.zeros(count + len(points), np.bool_), 0
    for index in range(len(points)):
        i, j = round(points[index, 0] / CELL), round(points[index, 1] / CELL)
        if not occupied[i, j] and is_occupied(sums, i, j):
            occupied[i, j], rows[i, j], count = True, count, count + 1
        if occupied[i, j] and not listed[rows[i, j]]:
            listed[rows[i, j]], cells[found, 0], cells[found, 1], found = True, i, j, found + 1
    return cells[:found], count


@njit(cache=True)
def overlap(surfaces: Surfaces, echoes: np.ndarray, pose: np.ndarray) -> float:
    """The share of a scan that lies on the surfaces."""
    points, cos, sin, count = thinned(echoes), math.cos(pose[2]), math.sin(pose[2]), 0
    (left, low), clearance = surfaces.origin, surfaces.clearance
    for x, y in points:
        i, j = cell_at(clearance.shape, pose[0] + cos * x - sin * y - left, pose[1] + sin * x + cos * y - low)
        count += i >= 0 and clearance[i, j] < 0.08
    return count / max(len(points), 1)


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
