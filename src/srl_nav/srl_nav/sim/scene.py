"""A world as flat arrays for the compiled kernels."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import cv2
import numpy as np
from PIL import ImageColor

from srl_nav.errors import InputError
from srl_nav.geometry.poses import from_frame
from srl_nav.sim.world_file import Obstacle, Surface, WorldFile

# Columns of Scene.shapes. A face runs from (X, Y) along (DX, DY); a cylinder stands at (X, Y).
X, Y, DX, DY, RADIUS, HEIGHT, SOLID, TEXELS, COLUMNS, ROWS = range(10)
SHAPE_COLUMNS = ROWS + 1
TROUSERS = 1  # their texel
BACKDROP_COLUMNS, BACKDROP_ROWS = 72, 6
_TEXEL_SIZE = 0.02
_MAX_TEXELS = 256
_MAX_AREA = 4_000  # m^2 of differing textured faces


class Scene(NamedTuple):
    shapes: np.ndarray
    # RGB rows: the floor, trousers, then each picture column by column. A column holds running sums
    # from its top, so that a pixel averages any stretch of it in two look-ups.
    texels: np.ndarray


def box_corners(obstacle: Obstacle) -> np.ndarray:
    """Counter-clockwise, so that the outside of each face is on its right."""
    corners = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)]) * obstacle.box
    return from_frame((*obstacle.at, obstacle.yaw), corners)


def build_scene(layout: WorldFile, pictures: Mapping[str, np.ndarray]) -> Scene:
    texels = [_plain(layout.floor)[0], _plain("#2b3550")[0]]
    shapes = []
    texel_count = len(texels)
    skins: dict[tuple, tuple[int, int, int]] = {}  # faces that look alike share their texels

    def add(surface: Surface, origin: tuple, along: tuple, radius: float = 0.0) -> None:
        nonlocal texel_count
        size = (1, 1)
        if surface.picture:
            width = math.tau * radius or math.hypot(*along)
            size = (_texels_along(width), _texels_along(surface.height))
        look = (surface.picture, surface.color, size)
        if look not in skins:
            skin = _plain(surface.color)
            if surface.picture:
                skin = cv2.resize(pictures[surface.picture], size, interpolation=cv2.INTER_AREA)
            skins[look] = (texel_count, *size)
            texels.append(skin.cumsum(axis=0).transpose(1, 0, 2).reshape(-1, 3))
            texel_count += size[0] * size[1]
            if texel_count * _TEXEL_SIZE**2 > _MAX_AREA:
                raise InputError(f"its textured surfaces need over {_MAX_AREA:,} m^2 of pictures, the limit")
        shapes.append((*origin, *along, radius, surface.height, isinstance(surface, Obstacle), *skins[look]))

    for wall in layout.walls:
        add(wall, wall.start, tuple(np.subtract(wall.to, wall.start)))
    for obstacle in layout.obstacles:
        if obstacle.cylinder is not None:
            add(obstacle, obstacle.at, (0.0, 0.0), obstacle.cylinder)
            continue
        corners = box_corners(obstacle)
        for corner, following in zip(corners, np.roll(corners, -1, axis=0), strict=True):
            add(obstacle, tuple(corner), tuple(following - corner))
    return Scene(np.array(shapes, float), np.concatenate(texels).astype(np.float32))


def _texels_along(side: float) -> int:
    return min(_MAX_TEXELS, math.ceil(side / _TEXEL_SIZE))


def build_backdrop(layout: WorldFile, clutter: float, rng: np.random.Generator) -> np.ndarray:
    """What shows above the walls, as texels: one colour, or a panorama of patches in three sizes."""
    plain = _plain(layout.background).astype(np.float32)
    if not clutter:
        return plain[0]
    picture = np.zeros((BACKDROP_COLUMNS, BACKDROP_ROWS, 3))
    for (wide, high), share in (((6, 6), 1.0), ((3, 2), 0.5), ((1, 1), 0.25)):
        cells = (BACKDROP_COLUMNS // wide, BACKDROP_ROWS // high)
        patches = np.where(rng.random((*cells, 1)) < share, rng.uniform(0, 255, (*cells, 3)), np.nan)
        patches = patches.repeat(wide, axis=0).repeat(high, axis=1)
        picture = np.where(np.isnan(patches), picture, patches)
    return (plain + clutter * (picture - plain)).cumsum(axis=1).reshape(-1, 3).astype(np.float32)


def _plain(colour: str) -> np.ndarray:
    return np.array([[ImageColor.getrgb(colour)[:3]]], np.uint8)
