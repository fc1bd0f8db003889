"""The compiled lidar, and where a ray meets a shape."""

import math

import numpy as np
from numba import njit

from srl_nav.sim.scene import (
    DX,
    DY,
    HEIGHT,
    RADIUS,
    SOLID,
    X,
    Y,
)

FAR = 1e9


@njit(cache=True, error_model="numpy")
def cast_lidar(
    shapes: np.ndarray,
    x: float,
    y: float,
    z: float,
    yaw: float,
    directions: np.ndarray,
    noise: np.ndarray,
    range_min: float,
    range_max: float,
) -> np.ndarray:
    """Ranges of evenly spread beams (`directions`: cosines, then sines), infinite past the limits."""
    count = directions.shape[1]
    nearest = np.full(count, FAR)
    cos, sin = math.cos(yaw), math.sin(yaw)
    for shape in shapes:
        px, py, dx, dy = seen_from(shape, x, y, cos, sin)
        radius, spin = shape[RADIUS], px * dy - py * dx
        if shape[HEIGHT] < z or (shape[SOLID] > 0 and spin > 0):
            continue
        if px * px + py * py > (range_max + 0.1 + radius + abs(dx) + abs(dy)) ** 2:
            continue
        if radius == 0:
            sweep = math.atan2(spin, px * (px + dx) + py * (py + dy))
            middle, half = math.atan2(py, px) + sweep / 2, abs(sweep) / 2
        else:
            middle, half = math.atan2(py, px), math.asin(min(radius / math.hypot(px, py), 1.0))
        per_radian = count / (2 * math.pi)
        for turn in range(
            math.floor((middle - half) * per_radian), math.ceil((middle + half) * per_radian) + 1
        ):
            beam = turn - count if turn >= count else turn  # negative indices wrap by themselves
            ray_x, ray_y = directions[0, beam], directions[1, beam]
            if radius == 0:
                nearest[beam] = min(nearest[beam], hit_face(px, py, dx, dy, ray_x, ray_y)[0])
            else:
                nearest[beam] = min(nearest[beam], hit_cylinder(px, py, radius, ray_x, ray_y)[0])
    ranges = np.empty(count, np.float32)
    for beam in range(count):
        measured = nearest[beam] + noise[beam]
        ranges[beam] = np.inf if measured > range_max else -np.inf if measured < range_min else measured
    return ranges


@njit(cache=True, error_model="numpy")
def cast_moving_lidar(
    shapes: np.ndarray,
    x: float,
    y: float,
    z: float,
    yaw: float,
    shift_x: float,
    shift_y: float,
    step: float,
    count: int,
    reach: float,
) -> np.ndarray:
    """Ranges of beams `step` apart, whose origin moves evenly by the shift from the first to the last."""
    nearest, angles = np.full(count, FAR), yaw + step * np.arange(count)
    rays_x, rays_y, travel = np.cos(angles), np.sin(angles), math.hypot(shift_x, shift_y)
    for shape in shapes:
        px, py, dx, dy, radius = shape[X] - x, shape[Y] - y, shape[DX], shape[DY], shape[RADIUS]
        distance = math.sqrt((px + dx / 2) ** 2 + (py + dy / 2) ** 2)
        size = radius + math.sqrt(dx * dx + dy * dy) / 2 + travel
        if shape[HEIGHT] < z or distance - size > reach:
            continue
        middle = (math.atan2(py + dy / 2, px + dx / 2) - yaw) % (2 * math.pi)
        half = math.asin(size / distance) if size < distance else math.pi
        for centre in (middle - 2 * math.pi, middle, middle + 2 * math.pi):
            for beam in range(
                max(0, math.ceil((centre - half) / step)), min(count, int((centre + half) // step) + 1)
            ):
                qx, qy = px - shift_x * beam / count, py - shift_y * beam / count
                if radius == 0:
                    nearest[beam] = min(
                        nearest[beam], hit_face(qx, qy, dx, dy, rays_x[beam], rays_y[beam])[0]
                    )
                else:
                    nearest[beam] = min(
                        nearest[beam], hit_cylinder(qx, qy, radius, rays_x[beam], rays_y[beam])[0]
                    )
    return np.where(nearest > reach, np.inf, nearest).astype(np.float32)


@njit(cache=True, inline="always")
def seen_from(shape: np.ndarray, x: float, y: float, cos: float, sin: float) -> tuple[float, ...]:
    """A shape's origin and extent in a sensor's frame."""
    px, py, dx, dy = shape[X] - x, shape[Y] - y, shape[DX], shape[DY]
    return cos * px + sin * py, cos * py - sin * px, cos * dx + sin * dy, cos * dy - sin * dx


@njit(cache=True, error_model="numpy", inline="always")
def hit_face(px: float, py: float, dx: float, dy: float, ray_x: float, ray_y: float) -> tuple[float, float]:
    """Where a ray from the origin meets a face: how far along the ray, and along the face."""
    inverse = 1 / (ray_x * dy - ray_y * dx + 1e-30)
    distance, along = (px * dy - py * dx) * inverse, (px * ray_y - py * ray_x) * inverse
    # The slack closes the crack where two walls meet.
    return (distance if (distance > 0) & (along >= -1e-9) & (along <= 1 + 1e-9) else FAR), along


@njit(cache=True, error_model="numpy", inline="always")
def hit_cylinder(px: float, py: float, radius: float, ray_x: float, ray_y: float) -> tuple[float, float]:
    """How far along a ray from the origin it enters and leaves a cylinder."""
    length, towards = ray_x * ray_x + ray_y * ray_y, px * ray_x + py * ray_y
    discriminant = towards * towards - length * (px * px + py * py - radius * radius)
    if discriminant < 0 or towards <= 0:
        return FAR, FAR
    return (towards - math.sqrt(discriminant)) / length, (towards + math.sqrt(discriminant)) / length
