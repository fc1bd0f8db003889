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
    pose, hessian = guess.copy(), np.zeros((3, 3))
    for remaining in range(rounds - 1, -1, -1):
        hessian, gradient = np.zeros((3, 3)), np.zeros(3)
        cos, sin = math.cos(pose[2]), math.sin(pose[2])
        tolerance = 1.5 * 1.6**remaining  # in sigmas; it narrows, so that strays count less and less
        for index in range(len(points)):
            px, py = points[index]
            rx, ry = cos * px - sin * py, sin * px + cos * py
            i, j = cell_at(surfaces, pose[0] + rx, pose[1] + ry)
            row = surfaces.nearest[i, j] if i >= 0 else -1
            length = math.sqrt(px * px + py * py)
            if row < 0 or surfaces.facing[row, 0] * rx + surfaces.facing[row, 1] * ry > 0.1 * length:
                continue
            dx, dy = pose[0] + rx - surfaces.points[row, 0], pose[1] + ry - surfaces.points[row, 1]
            nx, ny, variance = surfaces.normals[row, 0], surfaces.normals[row, 1], range_sigma(length) ** 2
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
    kinds, cos, sin = np.full(len(points), UNEXPLAINED, np.int8), math.cos(pose[2]), math.sin(pose[2])
    x, y = pose[0] + cos * lidar[0] - sin * lidar[1], pose[1] + sin * lidar[0] + cos * lidar[1]
    for index in range(len(points)):
        px, py = points[index, 0] - lidar[0], points[index, 1] - lidar[1]
        rx, ry, length = cos * px - sin * py, sin * px + cos * py, math.sqrt(px * px + py * py)
        tolerance, (i, j) = 0.04 + 2 * range_sigma(length), cell_at(surfaces, x + rx, y + ry)
        if i >= 0 and surfaces.clearance[i, j] < 2 * tolerance:
            kinds[index] = EXPLAINED if surfaces.clearance[i, j] < tolerance else NEAR
        if _crosses(surfaces, x, y, rx / length, ry / length, length - 2 * tolerance):
            kinds[index] += THROUGH
    return kinds


@njit(cache=True)
def _crosses(surfaces: Surfaces, x: float, y: float, ray_x: float, ray_y: float, reach: float) -> bool:
    """Whether a beam meets a surface that is wide enough not to be a leg, or the edge of a door."""
    x, y = x - surfaces.origin[0], y - surfaces.origin[1]
    met = cast_ray(surfaces.clearance, x, y, ray_x, ray_y, reach)
    first, last = max(met - 0.25, 0.0), min(met + 0.2, reach)
    for side in (_BEAM_WIDTH, -_BEAM_WIDTH):
        sx, sy = x + first * ray_x - side * ray_y, y + first * ray_y + side * ray_x
        if met >= reach or cast_ray(surfaces.clearance, sx, sy, ray_x, ray_y, last - first) >= last - first:
            return False
    for step in range(-2, 6):  # among clutter, the map's own beams may have come this way too
        along = met + step * 0.03
        i, j = cell_at(
            surfaces, x + along * ray_x + surfaces.origin[0], y + along * ray_y + surfaces.origin[1]
        )
        if i < 0 or not surfaces.open[i, j]:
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
