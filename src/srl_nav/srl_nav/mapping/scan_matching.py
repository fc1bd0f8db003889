"""Compiled sums of scan points on a grid, and the matching of a scan against them."""

import math

import numpy as np
from numba import njit

CELL = 0.05
# What a cell holds: sums over the beams that ended in it, and the count of those that crossed it.
HITS, X, Y, XX, XY, YY, PASSES = range(7)
_SEARCH = 5  # cells around a point in which its surface is sought
_RANGE_VARIANCE = 0.012**2
_NEAR_SURFACE = 0.06


@njit(cache=True)
def add_scan(sums: np.ndarray, sensor: np.ndarray, points: np.ndarray, is_hit: np.ndarray) -> None:
    """Count beams from `sensor` to `points`, both relative to the grid's origin."""
    for beam in range(len(points)):
        x, y = points[beam]
        length = math.hypot(x - sensor[0], y - sensor[1])
        # Stop short: a beam that grazes a wall crosses the wall's own cells just before it ends.
        for step in range(int((length - 2 * CELL) / CELL)):
            share = step * CELL / length
            i, j = _cell(sums, sensor[0] + share * (x - sensor[0]), sensor[1] + share * (y - sensor[1]))
            if i >= 0:
                sums[i, j, PASSES] += 1
        i, j = _cell(sums, x, y)
        if is_hit[beam] and i >= 0:
            for column, value in enumerate((1.0, x, y, x * x, x * y, y * y)):
                sums[i, j, column] += value


@njit(cache=True, inline="always")
def _cell(sums: np.ndarray, x: float, y: float) -> tuple[int, int]:
    """The cell of a point, or -1 if it is too near the edge to search around."""
    i, j, edge = round(x / CELL), round(y / CELL), _SEARCH + 1
    inside = edge <= i < sums.shape[0] - edge and edge <= j < sums.shape[1] - edge
    return (i, j) if inside else (-1, -1)


@njit(cache=True, inline="always")
def is_surface(hits: np.ndarray | float, passes: np.ndarray | float) -> np.ndarray | bool:
    """A cell that beams mostly cross held a passer-by, or a stray echo."""
    return hits > 0.1 * passes


@njit(cache=True)
def patch(sums: np.ndarray, i: int, j: int) -> tuple[float, float, float, float, float, float]:
    """Count, mean x and y, and covariance xx, xy, yy of the hits in and around a cell."""
    n = x = y = xx = xy = yy = 0.0
    for a in range(i - 1, i + 2):
        for b in range(j - 1, j + 2):
            n, x, y = n + sums[a, b, HITS], x + sums[a, b, X], y + sums[a, b, Y]
            xx, xy, yy = xx + sums[a, b, XX], xy + sums[a, b, XY], yy + sums[a, b, YY]
    x, y = x / n, y / n
    return n, x, y, xx / n - x * x, xy / n - x * y, yy / n - y * y


@njit(cache=True)
def _nearest_surface(sums: np.ndarray, x: float, y: float) -> tuple[int, int, float]:
    i, j = _cell(sums, x, y)
    best_i, best_j, best = -1, -1, np.inf
    for reach in (1, _SEARCH):  # most points lie on their surface, so look close by first
        if i < 0 or best < CELL**2:
            break
        for a in range(i - reach, i + reach + 1):
            for b in range(j - reach, j + reach + 1):
                hits = sums[a, b, HITS]
                if hits > 0 and is_surface(hits, sums[a, b, PASSES]):
                    distance = (sums[a, b, X] / hits - x) ** 2 + (sums[a, b, Y] / hits - y) ** 2
                    if distance < best:
                        best_i, best_j, best = a, b, distance
    return best_i, best_j, math.sqrt(best)


@njit(cache=True)
def match_scan(
    sums: np.ndarray, points: np.ndarray, guess: np.ndarray, sigma: np.ndarray, rounds: int
) -> tuple[np.ndarray, float]:
    """The pose near `guess` that lays `points` on the surfaces, and the share of them that then lie on one.

    Gauss-Newton, with `sigma` as the guess's own error: along a corridor, the guess is all there is.
    """
    pose = guess.copy()
    for remaining in range(rounds - 1, -1, -1):
        hessian, gradient = np.diag(1 / sigma**2), (pose - guess) / sigma**2
        cos, sin = math.cos(pose[2]), math.sin(pose[2])
        tolerance = 2.0 * 1.6**remaining  # in sigmas; it narrows, so that strays count less and less
        for px, py in points:
            rx, ry = cos * px - sin * py, sin * px + cos * py
            i, j, _ = _nearest_surface(sums, pose[0] + rx, pose[1] + ry)
            if i < 0:
                continue
            count, x, y, xx, xy, yy = patch(sums, i, j)
            spread = math.hypot(xx - yy, 2 * xy)
            if count < 3 or spread < 0.02**2:
                continue  # too few hits to tell which way the surface runs
            angle = math.atan2(2 * xy, xx - yy) / 2
            nx, ny = -math.sin(angle), math.cos(angle)
            variance = _RANGE_VARIANCE + 2 * max((xx + yy - spread) / 2, 0.0)
            error = nx * (pose[0] + rx - x) + ny * (pose[1] + ry - y)
            weight = 1 / (variance + error**2 / tolerance**2)
            slope = (nx, ny, ny * rx - nx * ry)
            for row in range(3):
                gradient[row] += weight * slope[row] * error
                for column in range(3):
                    hessian[row, column] += weight * slope[row] * slope[column]
        pose -= np.linalg.solve(hessian, gradient)
    on_surface = 0
    cos, sin = math.cos(pose[2]), math.sin(pose[2])
    for px, py in points:
        x, y = pose[0] + cos * px - sin * py, pose[1] + sin * px + cos * py
        on_surface += _nearest_surface(sums, x, y)[2] < _NEAR_SURFACE
    return pose, on_surface / max(len(points), 1)
