"""Lays a scan's echoes on surfaces, and says what each echo then makes of that pose."""

import math

import numpy as np
from numba import njit

from srl_nav.mapping.occupancy import range_sigma
from srl_nav.mapping.surfaces import Surfaces, cast_ray, cell_at

# An echo lies on a surface, near one, or in the open. THROUGH is added if its beam also crossed one.
EXPLAINED, NEAR, UNEXPLAINED, THROUGH = 0, 1, 2, 4
_BEAM_WIDTH = 0.1  # m to each side


@njit(cache=True, error_model="numpy")
def match_scan(
    surfaces: Surfaces, points: np.ndarray, guess: np.ndarray, prior: np.ndarray, rounds: int
) -> tuple[np.ndarray, np.ndarray]:
    """The pose near `guess` that lays `points` on the surfaces, and the information that they gave.

    Gauss-Newton, with `prior` as the guess's own information: along a corridor, the guess is all there is.
    """
    # Unpacked once: in a loop, each use of the tuple would count references to all its arrays.
    (left, low), places, normals, facing, nearest, _, _ = surfaces
    pose, hessian = guess.copy(), np.zeros((3, 3))
    for remaining in range(rounds - 1, -1, -1):
        hessian, gradient = np.zeros((3, 3)), np.zeros(3)
        cos, sin = math.cos(pose[2]), math.sin(pose[2])
        tolerance = 1.5 * 1.6**remaining  # in sigmas; it narrows, so that strays count less and less
        for index in range(len(points)):
            px, py = points[index, 0], points[index, 1]
            rx, ry = cos * px - sin * py, sin * px + cos * py
            i, j = cell_at(nearest.shape, pose[0] + rx - left, pose[1] + ry - low)
            row = nearest[i, j] if i >= 0 else -1
            length = math.sqrt(px * px + py * py)
            if row < 0 or facing[row, 0] * rx + facing[row, 1] * ry > 0.1 * length:
                continue
            dx, dy = pose[0] + rx - places[row, 0], pose[1] + ry - places[row, 1]
            nx, ny, variance = normals[row, 0], normals[row, 1], range_sigma(length) ** 2
            if nx == 0 and ny == 0:
                gap = math.sqrt(dx * dx + dy * dy) + 1e-9
                nx, ny, variance = dx / gap, dy / gap, variance + 0.03**2
            error = nx * dx + ny * dy
            weight = 1 / (
                variance * (1 + error**2 / (variance * tolerance**2)) ** (2 if remaining < 3 else 1)
            )
            slope = (nx, ny, ny * rx - nx * ry)
            for a in range(3):
                gradient[a] += weight * slope[a] * error
                for b in range(3):
                    hessian[a, b] += weight * slope[a] * slope[b]
        pose -= (inverse(hessian + prior) * (gradient + (prior * (pose - guess)).sum(axis=1))).sum(axis=1)
    pose[2] = (pose[2] + math.pi) % (2 * math.pi) - math.pi
    return pose, _without_noise(hessian)


@njit(cache=True, error_model="numpy")
def explain(
    surfaces: Surfaces, points: np.ndarray, pose: np.ndarray, lidar: tuple[float, float]
) -> np.ndarray:
    """What each echo is, if the robot stands at `pose`."""
    (left, low), clearance, is_open = surfaces.origin, surfaces.clearance, surfaces.open
    kinds, cos, sin = np.full(len(points), UNEXPLAINED, np.int8), math.cos(pose[2]), math.sin(pose[2])
    x, y = pose[0] + cos * lidar[0] - sin * lidar[1] - left, pose[1] + sin * lidar[0] + cos * lidar[1] - low
    for index in range(len(points)):
        px, py = points[index, 0] - lidar[0], points[index, 1] - lidar[1]
        rx, ry, length = cos * px - sin * py, sin * px + cos * py, math.sqrt(px * px + py * py)
        tolerance, (i, j) = 0.04 + 2 * range_sigma(length), cell_at(clearance.shape, x + rx, y + ry)
        if i >= 0 and clearance[i, j] < 2 * tolerance:
            kinds[index] = EXPLAINED if clearance[i, j] < tolerance else NEAR
        if _crosses(clearance, is_open, x, y, rx / length, ry / length, length - 2 * tolerance):
            kinds[index] += THROUGH
    return kinds


@njit(cache=True)
def _crosses(
    clearance: np.ndarray, is_open: np.ndarray, x: float, y: float, ray_x: float, ray_y: float, reach: float
) -> bool:
    """Whether a beam meets a surface that is wide enough not to be a leg, or the edge of a door."""
    met = cast_ray(clearance, x, y, ray_x, ray_y, reach)
    first, last = max(met - 0.25, 0.0), min(met + 0.2, reach)
    for side in (_BEAM_WIDTH, -_BEAM_WIDTH):
        sx, sy = x + first * ray_x - side * ray_y, y + first * ray_y + side * ray_x
        if met >= reach or cast_ray(clearance, sx, sy, ray_x, ray_y, last - first) >= last - first:
            return False
    for step in range(-2, 6):  # among clutter, the map's own beams may have come this way too
        along = met + step * 0.03
        i, j = cell_at(is_open.shape, x + along * ray_x, y + along * ray_y)
        if i < 0 or not is_open[i, j]:
            return True
    return False


@njit(cache=True)
def thinned(points: np.ndarray, spacing: float = 0.08) -> np.ndarray:
    """Echoes about `spacing` apart or more, so that a near surface counts no more than a far one."""
    keep, last = np.zeros(len(points), np.bool_), -1
    for index in range(len(points)):
        if (
            last < 0
            or math.hypot(points[index, 0] - points[last, 0], points[index, 1] - points[last, 1]) > spacing
        ):
            keep[index], last = True, index
    return points[keep]


@njit(cache=True, error_model="numpy")
def inverse(m: np.ndarray) -> np.ndarray:
    """Of a symmetric 3x3 matrix. LAPACK wakes its threads for each, which can take a millisecond."""
    result = np.empty((3, 3))
    for row in range(3):
        result[row] = np.cross(m[row - 2], m[row - 1])
    return result / (m[0] * result[0]).sum()


@njit(cache=True)
def _without_noise(hessian: np.ndarray) -> np.ndarray:
    """Noisy normals seem to fix the place along a bare corridor. That direction gets no information."""
    xx, xy, yy = hessian[0, 0], hessian[0, 1], hessian[1, 1]
    if xx + yy - math.hypot(xx - yy, 2 * xy) > 0.02 * (xx + yy):
        return hessian
    angle = math.atan2(2 * xy, xx - yy) / 2
    cos, sin = math.cos(angle), math.sin(angle)
    across = np.array([[cos * cos, cos * sin, 0.0], [cos * sin, sin * sin, 0.0], [0.0, 0.0, 1.0]])
    return across @ hessian @ across
