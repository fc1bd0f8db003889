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


def surfaces_of(occupancy: OccupancyGrid) -> Surfaces:
    occupied, (nearest, clearance) = occupied_cells(occupancy.sums), empty_fields(occupancy)
    points, normals, facing = fit_lines(occupancy.sums, occupied, np.argwhere(occupied).copy())
    add_to_fields(points, 0, nearest, clearance)
    beyond = cv2.distanceTransform((nearest < 0).astype(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)
    clearance += np.minimum(beyond, 1e3) * np.float32(0.97 * CELL)
    crossed = occupancy.sums[..., PASSES] > occupancy.sums[..., HITS]
    return Surfaces(occupancy.origin, points + occupancy.origin, normals, facing, nearest, clearance, crossed)


def empty_fields(occupancy: OccupancyGrid) -> tuple[np.ndarray, np.ndarray]:
    """`nearest` and `clearance`, which levels off at 0.4 m."""
    shape = occupancy.sums.shape[:2]
    return np.full(shape, -1, np.int32), np.full(shape, _REACH * CELL, np.float32)


@njit(cache=True, inline="always")
def cell_at(shape: tuple[int, ...], x: float, y: float) -> tuple[int, int]:
    """Of a point that is given from the grid's origin; -1 outside the grid."""
    i, j = math.floor(x / CELL + 0.5), math.floor(y / CELL + 0.5)
    return (i, j) if 0 <= i < shape[0] and 0 <= j < shape[1] else (-1, -1)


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


@njit(cache=True, inline="always")
def is_occupied(sums: np.ndarray, i: int, j: int) -> bool:
    """A cell that beams mostly cross held a passer-by. Range noise spills a few hits beside a surface."""
    if sums[i, j, HITS] <= 0.1 * sums[i, j, PASSES]:
        return False
    most = 0.0
    for a in range(i - 1, i + 2):
        for b in range(j - 1, j + 2):
            most = max(most, sums[a, b, WEIGHT])
    return sums[i, j, WEIGHT] > 0.04 * most


@njit(cache=True)
def occupied_cells(sums: np.ndarray) -> np.ndarray:
    occupied = np.zeros(sums.shape[:2], np.bool_)
    for i in range(2, sums.shape[0] - 2):
        for j in range(2, sums.shape[1] - 2):
            occupied[i, j] = is_occupied(sums, i, j)
    return occupied


@njit(cache=True, error_model="numpy")
def fit_lines(
    sums: np.ndarray, occupied: np.ndarray, cells: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each cell's mean echo, moved onto the line through its neighbours where they make one."""
    points, normals, facing = np.zeros((len(cells), 2)), np.zeros((len(cells), 2)), np.zeros((len(cells), 2))
    for row in range(len(cells)):
        i, j = cells[row]
        own = sums[i, j, WEIGHT]
        view_x, view_y = sums[i, j, VIEW_X] / own, sums[i, j, VIEW_Y] / own
        total = x = y = xx = xy = yy = 0.0
        for a in range(i - 2, i + 3):
            for b in range(j - 2, j + 3):
                if not occupied[a, b]:
                    continue
                weight = sums[a, b, WEIGHT]
                # The far face of a thin wall is another surface.
                if sums[a, b, VIEW_X] * view_x + sums[a, b, VIEW_Y] * view_y > -0.1 * weight:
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
def add_to_fields(points: np.ndarray, first_row: int, nearest: np.ndarray, clearance: np.ndarray) -> None:
    """The points are given from the grid's origin."""
    for row in range(len(points)):
        x, y = np.float32(points[row, 0]), np.float32(points[row, 1])
        i, j = round(x / CELL), round(y / CELL)
        for a in range(max(0, i - _REACH), min(len(nearest), i + _REACH + 1)):
            across, start = (np.float32(a * CELL) - x) ** 2, max(0, j - _REACH)
            rows, gaps = nearest[a, start : j + _REACH + 1], clearance[a, start : j + _REACH + 1]
            for b in range(len(rows)):
                gap = np.sqrt(across + (np.float32((start + b) * CELL) - y) ** 2)
                rows[b] = first_row + row if gap < gaps[b] else rows[b]
                gaps[b] = min(gap, gaps[b])
