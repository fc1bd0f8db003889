"""The compiled camera."""

import math

import numpy as np
from numba import njit

from srl_nav.sim.casting import FAR, hit_cylinder, hit_face, seen_from
from srl_nav.sim.ground import Ground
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
_FLOOR_ROWS = 288  # at which the floor is sampled, however few the image has


@njit(cache=True, error_model="numpy", fastmath=True)
def render_camera(
    shapes: np.ndarray,
    texels: np.ndarray,
    backdrop: np.ndarray,
    ground: Ground,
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
            painted, depth, sight = float(height), 0.0, (x, y, focal * z * ray_x, focal * z * ray_y, horizon)
            while painted > 0:
                hit, depth, across, leaving = next_hit(shapes, x, y, ray_x, ray_y, depth)
                if hit < 0:
                    break
                top, base = horizon - focal * (shapes[hit, HEIGHT] - z) / depth, horizon + focal * z / depth
                if base < painted and not leaving:  # inside a solid, its lid hides the floor
                    _paint_floor(changes, 3 * column, texels, ground, sight, base, painted)
                    painted = base
                if top < painted:
                    columns, rows = int(shapes[hit, COLUMNS]), int(shapes[hit, ROWS])
                    first = int(shapes[hit, TEXELS]) + rows * min(int(across * columns), columns - 1)
                    light = 1.0 if leaving else _light_on(shapes[hit], ground, x, y, ray_x, ray_y, depth)
                    _paint(changes, 3 * column, texels, first, rows, max(top, 0.0), painted, top, base, light)
                    painted = top
                if tallest > z and shapes[hit, HEIGHT] == tallest:  # it hides all that lies behind
                    break
            if painted > horizon:
                _paint_floor(changes, 3 * column, texels, ground, sight, horizon, painted)
            if painted > 0:
                first, rows = 0, min(len(backdrop), BACKDROP_ROWS)
                if rows > 1:
                    around = math.atan2(ray_y, ray_x) / (2 * math.pi) + 0.5
                    first = rows * min(int(around * BACKDROP_COLUMNS), BACKDROP_COLUMNS - 1)
                _paint(
                    changes, 3 * column, backdrop, first, rows, 0.0, min(painted, horizon), 0.0, horizon, 1.0
                )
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


@njit(cache=True)
def _in_view(shapes: np.ndarray, x: float, y: float, cos: float, sin: float, slope: float) -> np.ndarray:
    """The shapes, less the faces that lie wholly behind the camera or past one edge of its view."""
    keep = np.ones(len(shapes), np.bool_)
    for index in range(len(shapes)):
        px, py, dx, dy = seen_from(shapes[index], x, y, cos, sin)
        left = min(py - slope * px, py + dy - slope * (px + dx)) > 0
        right = max(py + slope * px, py + dy + slope * (px + dx)) < 0
        keep[index] = shapes[index, RADIUS] > 0 or not (left or right or max(px, px + dx) < 0)
    return shapes[keep]


@njit(cache=True, error_model="numpy", inline="always")
def next_hit(
    shapes: np.ndarray, x: float, y: float, ray_x: float, ray_y: float, beyond: float
) -> tuple[int, float, float, bool]:
    """The nearest shape past a depth: its index, depth, picture coordinate and whether the ray leaves it."""
    hit, depth, across, leaving, tallest = -1, FAR, 0.0, False, 0.0
    for index in range(len(shapes)):
        px, py, dx, dy = shapes[index, X] - x, shapes[index, Y] - y, shapes[index, DX], shapes[index, DY]
        if shapes[index, RADIUS] == 0:
            distance, along = hit_face(px, py, dx, dy, ray_x, ray_y)
            from_right = ray_x * dy - ray_y * dx < 0
            behind = not from_right and shapes[index, SOLID] > 0
            along = along if from_right else 1 - along  # a picture reads the same from either side
        else:
            distance, far_side = hit_cylinder(px, py, shapes[index, RADIUS], ray_x, ray_y)
            behind = distance <= beyond + 1e-7
            distance = far_side if behind else distance
            along = 0.0
            if distance < depth:
                along = math.atan2(distance * ray_y - py, distance * ray_x - px) / (2 * math.pi) + 0.5
        # Of two faces in one plane, such as a box against a wall, the taller hides more.
        closer = distance < depth - 1e-7 or (distance < depth + 1e-7 and shapes[index, HEIGHT] > tallest)
        if beyond + 1e-7 < distance < FAR and closer:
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
    light: float,
) -> None:
    """Add a picture's column, stretched from `top` to `base`, to the pixels from `upper` to `lower`."""
    if rows == 1:
        for edge, sign in ((upper, light), (lower, -light)):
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
        weight = np.float32(light * (end - start) / (lowest - highest + 1))
        for channel in range(3):
            above = texels[first + highest - 1, channel] if highest else np.float32(0)
            value = weight * (texels[first + lowest, channel] - above)
            changes[row, column + channel] += value
            changes[row + 1, column + channel] -= value


@njit(cache=True, error_model="numpy", inline="always")
def _light_on(
    shape: np.ndarray, ground: Ground, x: float, y: float, ray_x: float, ray_y: float, depth: float
) -> float:
    """On an upright face, as a share of that on the floor."""
    if ground.shade == 1:
        return 1.0
    normal_x, normal_y = shape[DY], -shape[DX]
    if shape[RADIUS]:
        normal_x, normal_y = x + depth * ray_x - shape[X], y + depth * ray_y - shape[Y]
    facing = -math.copysign(math.hypot(normal_x, normal_y), normal_x * ray_x + normal_y * ray_y)
    sunlit = (normal_x * ground.sun[0] + normal_y * ground.sun[1]) / facing
    return ground.shade + (1 - ground.shade) * min(max(sunlit, 0.0), 1.5)


@njit(cache=True, error_model="numpy", inline="always")
def _paint_floor(
    changes: np.ndarray,
    column: int,
    texels: np.ndarray,
    ground: Ground,
    sight: tuple,
    upper: float,
    lower: float,
) -> None:
    picture = ground.picture
    if not len(picture):
        _paint(changes, column, texels, _FLOOR, 1, upper, lower, 0.0, 1.0, 1.0)
        return
    x, y, along_x, along_y, horizon = sight
    x, y, samples = x - ground.origin[0], y - ground.origin[1], max(1, _FLOOR_ROWS // (len(changes) - 2))
    for row in range(int(upper), math.ceil(lower)):
        start = max(upper, row)
        share, red, green, blue = (min(lower, row + 1.0) - start) / samples, 0, 0, 0
        for sample in range(samples):
            out = 1 / (start + (sample + 0.5) * share - horizon + 1e-6)
            i = int(min(max((y + along_y * out) * ground.per_metre, 0.0), picture.shape[0] - 1))
            j = int(min(max((x + along_x * out) * ground.per_metre, 0.0), picture.shape[1] - 1))
            red, green, blue = red + picture[i, j, 0], green + picture[i, j, 1], blue + picture[i, j, 2]
        for channel, total in ((0, red), (1, green), (2, blue)):
            changes[row, column + channel] += share * total
            changes[row + 1, column + channel] -= share * total
