"""Compiled motion along exact arcs, stopped at first contact."""

import math

import numpy as np
from numba import njit

from srl_nav.sim.scene import DX, DY, RADIUS, X, Y

_SMALLEST_ADVANCE = 0.0005  # m; a graze this short cuts under a micrometre into the swept circle


@njit(cache=True)
def clearance(shapes: np.ndarray, x: float, y: float) -> float:
    """Distance to the nearest surface."""
    nearest = np.inf
    for shape in shapes:
        px, py = x - shape[X], y - shape[Y]
        if shape[RADIUS] == 0:
            along = (px * shape[DX] + py * shape[DY]) / (shape[DX] ** 2 + shape[DY] ** 2)
            along = min(max(along, 0.0), 1.0)
            px, py = px - along * shape[DX], py - along * shape[DY]
        nearest = min(nearest, math.sqrt(px * px + py * py) - shape[RADIUS])
    return nearest


@njit(cache=True)
def clearances(shapes: np.ndarray, points: np.ndarray) -> np.ndarray:
    return np.array([clearance(shapes, point[0], point[1]) for point in points])


@njit(cache=True)
def clearance_field(
    shapes: np.ndarray, origin: np.ndarray, cell: float, width: int, height: int, most: float
) -> np.ndarray:
    """The clearance of each cell of a grid, up to `most`."""
    field = np.full((width, height), most)
    for index in range(len(shapes)):
        shape, one = shapes[index], shapes[index : index + 1]
        middle = (shape[X : Y + 1] + shape[DX : DY + 1] / 2 - origin) / cell
        half = (np.abs(shape[DX : DY + 1]) / 2 + shape[RADIUS] + most) / cell + 1
        for i in range(max(0, int(middle[0] - half[0])), min(width, int(middle[0] + half[0]) + 1)):
            for j in range(max(0, int(middle[1] - half[1])), min(height, int(middle[1] + half[1]) + 1)):
                field[i, j] = min(field[i, j], clearance(one, origin[0] + cell * i, origin[1] + cell * j))
    return field


@njit(cache=True)
def follow_arc(x: float, y: float, yaw: float, distance: float, turn: float) -> tuple[float, float, float]:
    chord = distance if turn == 0 else distance * math.sin(turn / 2) / (turn / 2)
    heading = yaw + turn / 2
    end_yaw = (yaw + turn + math.pi) % (2 * math.pi) - math.pi
    return x + chord * math.cos(heading), y + chord * math.sin(heading), end_yaw


@njit(cache=True)
def sweep(
    shapes: np.ndarray, radius: float, x: float, y: float, yaw: float, distance: float, turn: float
) -> tuple[float, bool]:
    """The share of an arc that a circle can drive, and whether a surface stopped it."""
    share = 0.0
    while True:
        px, py, _ = follow_arc(x, y, yaw, share * distance, share * turn)
        room = clearance(shapes, px, py) - radius
        if room <= 0:
            return share, True
        if room > (1 - share) * abs(distance):
            return 1.0, False
        # Nothing can be hit within `room`, whichever way the arc bends.
        share = min(1.0, share + max(room, _SMALLEST_ADVANCE) / abs(distance))
