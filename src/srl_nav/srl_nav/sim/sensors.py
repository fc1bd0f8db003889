"""Compiled lidar and camera."""

import math

import numpy as np
from numba import njit

from srl_nav.sim.scene import (
    BACKDROP_COLUMNS,
    BACKDROP_ROWS,
    COLUMNS,
    DX,
    DY,
    HEIGHT,
    RADIUS,
    ROWS,
    SOLID,
    TEXELS,
    X,
    Y,
)

_FLOOR = 0
_RAYS_PER_COLUMN = 2
_FAR = 1e9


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
    nearest = np.full(count, _FAR)
    cos, sin = math.cos(yaw), math.sin(yaw)
    for shape in shapes:
        px, py, dx, dy = _seen_from(shape, x, y, cos, sin)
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
                nearest[beam] = min(nearest[beam], _hit_face(px, py, dx, dy, ray_x, ray_y)[0])
            else:
                nearest[beam] = min(nearest[beam], _hit_cylinder(px, py, radius, ray_x, ray_y)[0])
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
    nearest, angles = np.full(count, _FAR), yaw + step * np.arange(count)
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
                        nearest[beam], _hit_face(qx, qy, dx, dy, rays_x[beam], rays_y[beam])[0]
                    )
                else:
                    nearest[beam] = min(
                        nearest[beam], _hit_cylinder(qx, qy, radius, rays_x[beam], rays_y[beam])[0]
                    )
    return np.where(nearest > reach, np.inf, nearest).astype(np.float32)


@njit(cache=True, error_model="numpy", fastmath=True)
def render_camera(
    shapes: np.ndarray,
    texels: np.ndarray,
    backdrop: np.ndarray,
    x: float,
    y: float,
    z: float,
    yaw: float,
    pitch: float,
    fov: float,
    height: int,
    width: int,
    gain: np.ndarray,
    noise: np.ndarray,
) -> np.ndarray:
    """A pinhole camera's image. Each column is painted from the bottom up, near surfaces first."""
    focal = width / 2 / math.tan(fov / 2)
    horizon = min(max(height / 2 + focal * math.tan(pitch), 1.0), height - 1.0)  # good for a small tilt
    cos, sin = math.cos(yaw), math.sin(yaw)
    shapes = _in_view(shapes, x, y, cos, sin, math.tan(fov / 2))
    tallest = shapes[:, HEIGHT].max() if len(shapes) else 0.0
    # Each row holds its difference from the row above, so a plain stretch costs the same however tall.
    changes = np.zeros((height + 2, width * 3), np.float32)
    for column in range(width):
        for ray in range(_RAYS_PER_COLUMN):
            # The ray is one unit long along the optical axis, so a hit's parameter is its depth.
            left = (width / 2 - column - (ray + 0.5) / _RAYS_PER_COLUMN) / focal
            ray_x, ray_y = cos - left * sin, sin + left * cos
            painted, depth = float(height), 0.0
            while painted > 0:
                hit, depth, across, leaving = _next_hit(shapes, x, y, ray_x, ray_y, depth)
                if hit < 0:
                    break
                top, base = horizon - focal * (shapes[hit, HEIGHT] - z) / depth, horizon + focal * z / depth
                if base < painted and not leaving:  # inside a solid, its lid hides the floor
                    _paint(changes, 3 * column, texels, _FLOOR, 1, base, painted, 0.0, 1.0)
                    painted = base
                if top < painted:
                    columns, rows = int(shapes[hit, COLUMNS]), int(shapes[hit, ROWS])
                    first = int(shapes[hit, TEXELS]) + rows * min(int(across * columns), columns - 1)
                    _paint(changes, 3 * column, texels, first, rows, max(top, 0.0), painted, top, base)
                    painted = top
                if tallest > z and shapes[hit, HEIGHT] == tallest:  # it hides all that lies behind
                    break
            if painted > horizon:
                _paint(changes, 3 * column, texels, _FLOOR, 1, horizon, painted, 0.0, 1.0)
            if painted > 0:
                first, rows = 0, min(len(backdrop), BACKDROP_ROWS)
                if rows > 1:
                    around = math.atan2(ray_y, ray_x) / (2 * math.pi) + 0.5
                    first = rows * min(int(around * BACKDROP_COLUMNS), BACKDROP_COLUMNS - 1)
                _paint(changes, 3 * column, backdrop, first, rows, 0.0, min(painted, horizon), 0.0, horizon)
    return _develop(changes, gain / np.float32(_RAYS_PER_COLUMN), noise).reshape(height, width, 3)


@njit(cache=True, fastmath=True)
def _develop(changes: np.ndarray, gain: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """Sums the rows up into pixels. Every inner loop runs along memory, so that it is vectorised."""
    height, values = changes.shape[0] - 2, changes.shape[1]
    image, sums = np.empty((height, values), np.uint8), np.zeros(values, np.float32)
    gains = np.empty(values, np.float32)
    for index in range(values):
        gains[index] = gain[index % 3]
    for row in range(height):
        row_noise = noise[row * values : (row + 1) * values]
        for index in range(values):
            sums[index] += changes[row, index]
            value = sums[index] * gains[index] + row_noise[index] + np.float32(0.5)
            image[row, index] = np.int32(min(max(value, np.float32(0)), np.float32(255)))
    return image


@njit(cache=True, inline="always")
def _seen_from(shape: np.ndarray, x: float, y: float, cos: float, sin: float) -> tuple[float, ...]:
    """A shape's origin and extent in a sensor's frame."""
    px, py, dx, dy = shape[X] - x, shape[Y] - y, shape[DX], shape[DY]
    return cos * px + sin * py, cos * py - sin * px, cos * dx + sin * dy, cos * dy - sin * dx


@njit(cache=True)
def _in_view(shapes: np.ndarray, x: float, y: float, cos: float, sin: float, slope: float) -> np.ndarray:
    """The shapes, less the faces that lie wholly behind the camera or past one edge of its view."""
    keep = np.ones(len(shapes), np.bool_)
    for index in range(len(shapes)):
        px, py, dx, dy = _seen_from(shapes[index], x, y, cos, sin)
        left = min(py - slope * px, py + dy - slope * (px + dx)) > 0
        right = max(py + slope * px, py + dy + slope * (px + dx)) < 0
        keep[index] = shapes[index, RADIUS] > 0 or not (left or right or max(px, px + dx) < 0)
    return shapes[keep]


@njit(cache=True, error_model="numpy", inline="always")
def _hit_face(px: float, py: float, dx: float, dy: float, ray_x: float, ray_y: float) -> tuple[float, float]:
    """Where a ray from the origin meets a face: how far along the ray, and along the face."""
    inverse = 1 / (ray_x * dy - ray_y * dx + 1e-30)
    distance, along = (px * dy - py * dx) * inverse, (px * ray_y - py * ray_x) * inverse
    # The slack closes the crack where two walls meet.
    return (distance if (distance > 0) & (along >= -1e-9) & (along <= 1 + 1e-9) else _FAR), along


@njit(cache=True, error_model="numpy", inline="always")
def _hit_cylinder(px: float, py: float, radius: float, ray_x: float, ray_y: float) -> tuple[float, float]:
    """How far along a ray from the origin it enters and leaves a cylinder."""
    length, towards = ray_x * ray_x + ray_y * ray_y, px * ray_x + py * ray_y
    discriminant = towards * towards - length * (px * px + py * py - radius * radius)
    if discriminant < 0 or towards <= 0:
        return _FAR, _FAR
    return (towards - math.sqrt(discriminant)) / length, (towards + math.sqrt(discriminant)) / length


@njit(cache=True, error_model="numpy", inline="always")
def _next_hit(
    shapes: np.ndarray, x: float, y: float, ray_x: float, ray_y: float, beyond: float
) -> tuple[int, float, float, bool]:
    """The nearest shape past a depth: its index, depth, picture coordinate and whether the ray leaves it."""
    hit, depth, across, leaving, tallest = -1, _FAR, 0.0, False, 0.0
    for index in range(len(shapes)):
        px, py, dx, dy = shapes[index, X] - x, shapes[index, Y] - y, shapes[index, DX], shapes[index, DY]
        if shapes[index, RADIUS] == 0:
            distance, along = _hit_face(px, py, dx, dy, ray_x, ray_y)
            from_right = ray_x * dy - ray_y * dx < 0
            behind = not from_right and shapes[index, SOLID] > 0
            along = along if from_right else 1 - along  # a picture reads the same from either side
        else:
            distance, far_side = _hit_cylinder(px, py, shapes[index, RADIUS], ray_x, ray_y)
            behind = distance <= beyond + 1e-7
            distance = far_side if behind else distance
            along = 0.0
            if distance < depth:
                along = math.atan2(distance * ray_y - py, distance * ray_x - px) / (2 * math.pi) + 0.5
        # Of two faces in one plane, such as a box against a wall, the taller hides more.
        closer = distance < depth - 1e-7 or (distance < depth + 1e-7 and shapes[index, HEIGHT] > tallest)
        if beyond + 1e-7 < distance < _FAR and closer:
            hit, depth, across, leaving = index, distance, max(along, 0.0), behind
            tallest = shapes[index, HEIGHT]
    return hit, depth, across, leaving


@njit(cache=True, error_model="numpy", inline="always")
def _paint(
    changes: np.ndarray,
    column: int,
    texels: np.ndarray,
    first: int,
    rows: int,
    upper: float,
    lower: float,
    top: float,
    base: float,
) -> None:
    """Add a picture's column, stretched from `top` to `base`, to the pixels from `upper` to `lower`."""
    if rows == 1:
        for edge, sign in ((upper, 1.0), (lower, -1.0)):
            row = int(edge)
            below = np.float32(sign * (edge - row))
            for channel in range(3):
                changes[row, column + channel] += (np.float32(sign) - below) * texels[first, channel]
                changes[row + 1, column + channel] += below * texels[first, channel]
        return
    stretch = rows / (base - top)
    for row in range(int(upper), math.ceil(lower)):
        start, end = max(upper, row), min(lower, row + 1.0)
        highest = min(int((start - top) * stretch), rows - 1)
        lowest = min(max(int((end - top) * stretch - 0.5), highest), rows - 1)
        weight = np.float32((end - start) / (lowest - highest + 1))
        for channel in range(3):
            above = texels[first + highest - 1, channel] if highest else np.float32(0)
            value = weight * (texels[first + lowest, channel] - above)
            changes[row, column + channel] += value
            changes[row + 1, column + channel] -= value
