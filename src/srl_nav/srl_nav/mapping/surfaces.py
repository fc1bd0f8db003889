"""The surfaces of an occupancy grid, as points with normals and a field of the distance to them."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numba import njit

from srl_nav.mapping.occupancy import CELL, HITS, PASSES, VIEW_X, VIEW_Y, WEIGHT, OccupancyGrid, X, Y

_REACH = 8  # cells within which a surface is known exactly
_SOLID = 0.045  # m; a ray that comes this near a surface's point has hit it


class Surfaces(NamedTuple):
    origin: np.ndarray
    points: np.ndarray
    normals: np.ndarray  # zero for a corner or a thin leg
    facing: np.ndarray  # the normal on the side that was seen; zero if both were
    nearest: np.ndarray  # for each cell the row of its nearest point, or -1
    clearance: np.ndarray  # for each cell, m
    open: np.ndarray  # the cells that beams have mostly crossed


def surfaces_of(occupancy: OccupancyGrid, far_field: bool = True) -> Surfaces:
    """Without `far_field` the clearance levels off at 0.4 m, which is enough to match scans."""
    points, normals, facing = _fit_lines(occupancy.sums, _occupied_cells(occupancy.sums))
    nearest, clearance = _nearest_points(points, *occupancy.sums.shape[:2])
    if far_field:
        beyond = cv2.distanceTransform((nearest < 0).astype(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)
        clearance += np.minimum(beyond, 1e3) * np.float32(0.97 * CELL)
    crossed = occupancy.sums[..., PASSES] > occupancy.sums[..., HITS]
    return Surfaces(occupancy.origin, points + occupancy.origin, normals, facing, nearest, clearance, crossed)


@njit(cache=True, inline="always")
def cell_at(surfaces: Surfaces, x: float, y: float) -> tuple[int, int]:
    """-1 outside the grid."""
    i, j = (
        math.floor((x - surfaces.origin[0]) / CELL + 0.5),
        math.floor((y - surfaces.origin[1]) / CELL + 0.5),
    )
    inside = 0 <= i < surfaces.nearest.shape[0] and 0 <= j < surfaces.nearest.shape[1]
    return (i, j) if inside else (-1, -1)


@njit(cache=True, fastmath=True)
def cast_ray(clearance: np.ndarray, x: float, y: float, ray_x: float, ray_y: float, reach: float) -> float:
    """How far from a point, given from the grid's origin, the first surface lies; at most `reach`."""
    along = 0.0
    while along < reach:
        i, j = (x + along * ray_x) / CELL + 0.5, (y + along * ray_y) / CELL + 0.5
        if not (0 <= i < clearance.shape[0] and 0 <= j < clearance.shape[1]):
            break
        room = clearance[int(i), int(j)]
        if room < _SOLID:
            return min(along + _SOLID, reach)
        along += max(room - 1.5 * CELL, 0.6 * CELL)
    return reach


@njit(cache=True)
def cast_scans(surfaces: Surfaces, lidars: np.ndarray, beams: int, reach: float) -> np.ndarray:
    """The ranges of evenly spread beams, from each pose of a lidar."""
    scans = np.empty((len(lidars), beams), np.float32)
    for row in range(len(lidars)):
        x, y = lidars[row, 0] - surfaces.origin[0], lidars[row, 1] - surfaces.origin[1]
        for beam in range(beams):
            angle = lidars[row, 2] + 2 * math.pi * beam / beams
            scans[row, beam] = cast_ray(surfaces.clearance, x, y, math.cos(angle), math.sin(angle), reach)
    return scans


@njit(cache=True)
def _occupied_cells(sums: np.ndarray) -> np.ndarray:
    occupied = np.zeros(sums.shape[:2], np.bool_)
    for i in range(2, sums.shape[0] - 2):
        for j in range(2, sums.shape[1] - 2):
            # A cell that beams mostly cross held a passer-by. Range noise spills a few hits beside a surface.
            if sums[i, j, HITS] > 0.1 * sums[i, j, PASSES]:
                occupied[i, j] = sums[i, j, WEIGHT] > 0.04 * sums[i - 1 : i + 2, j - 1 : j + 2, WEIGHT].max()
    return occupied


@njit(cache=True, error_model="numpy")
def _fit_lines(sums: np.ndarray, occupied: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each cell's mean echo, moved onto the line through its neighbours where they make one."""
    cells = np.argwhere(occupied)
    points, normals, facing = np.zeros((len(cells), 2)), np.zeros((len(cells), 2)), np.zeros((len(cells), 2))
    for row in range(len(cells)):
        i, j = cells[row]
        own = sums[i, j, WEIGHT]
        view_x, view_y = sums[i, j, VIEW_X] / own, sums[i, j, VIEW_Y] / own
        total = x = y = xx = xy = yy = 0.0
        for a in range(i - 2, i + 3):
            for b in range(j - 2, j + 3):
                weight = sums[a, b, WEIGHT]
                # The far face of a thin wall is another surface.
                if (
                    occupied[a, b]
                    and sums[a, b, VIEW_X] * view_x + sums[a, b, VIEW_Y] * view_y > -0.1 * weight
                ):
                    px, py = (a - i) * CELL + sums[a, b, X] / weight, (b - j) * CELL + sums[a, b, Y] / weight
                    total, x, y = total + weight, x + weight * px, y + weight * py
                    xx, xy, yy = xx + weight * px * px, xy + weight * px * py, yy + weight * py * py
        x, y = x / total, y / total
        xx, xy, yy = xx / total - x * x, xy / total - x * y, yy / total - y * y
        px, py, spread = sums[i, j, X] / own, sums[i, j, Y] / own, math.hypot(xx - yy, 2 * xy)
        if spread > max(0.7 * (xx + yy), 0.03**2):
            angle = math.atan2(2 * xy, xx - yy) / 2
            nx, ny = -math.sin(angle), math.cos(angle)
            off, side = nx * (px - x) + ny * (py - y), nx * view_x + ny * view_y
            px, py = px - off * nx, py - off * ny
            normals[row] = nx, ny
            if abs(side) > 0.5:
                facing[row] = np.sign(side) * nx, np.sign(side) * ny
        points[row] = i * CELL + px, j * CELL + py
    return points, normals, facing


@njit(cache=True, fastmath=True)
def _nearest_points(points: np.ndarray, width: int, height: int) -> tuple[np.ndarray, np.ndarray]:
    nearest = np.full((width, height), -1, np.int32)
    squares = np.full((width, height), (_REACH * CELL) ** 2, np.float32)
    for row in range(len(points)):
        x, y = points[row]
        i, j = round(x / CELL), round(y / CELL)
        for a in range(max(0, i - _REACH), min(width, i + _REACH + 1)):
            for b in range(max(0, j - _REACH), min(height, j + _REACH + 1)):
                square = (a * CELL - x) ** 2 + (b * CELL - y) ** 2
                if square < squares[a, b]:
                    nearest[a, b], squares[a, b] = row, square
    return nearest, np.sqrt(squares)
