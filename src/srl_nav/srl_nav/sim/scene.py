"""A world as flat arrays for the compiled kernels."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import cv2
import numpy as np
from PIL import ImageColor

from srl_nav.geometry.poses import from_frame
from srl_nav.sim.world_file import Obstacle, Surface, WorldFile

# Columns of Scene.shapes. A face runs from (X, Y) along (DX, DY); a cylinder stands at (X, Y).
X, Y, DX, DY, RADIUS, HEIGHT, SOLID, TEXELS, COLUMNS, ROWS = range(10)
BACKDROP_COLUMNS, BACKDROP_ROWS = 72, 6
_TEXEL_SIZE = 0.02
_MAX_TEXELS = 256


class Scene(NamedTuple):
    shapes: np.ndarray
    # RGB rows: the floor, then each picture column by column. A column holds running sums
    # from its top, so that a pixel averages any stretch of it in two look-ups.
    texels: np.ndarray


def box_corners(obstacle: Obstacle) -> np.ndarray:
    """Counter-clockwise, so that the outside of each face is on its right."""
    corners = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)]) * obstacle.box
    return from_frame((*obstacle.at, obstacle.yaw), corners)


def build_scene(layout: WorldFile, pictures: Mapping[str, np.ndarray]) -> Scene:
    texels = [_plain(layout.floor)[0]]
    shapes = []
    texel_count = len(texels)

    def add(surface: Surface, origin: tuple, along: tuple, radius: float = 0.0) -> None:
        nonlocal texel_count
        skin = _plain(surface.color)
        if surface.texture is not None:
            width = math.tau * radius or math.hypot(*along)
            size = [min(_MAX_TEXELS, math.ceil(side / _TEXEL_SIZE)) for side in (width, surface.height)]
            skin = cv2.resize(pictures[surface.texture], size, interpolation=cv2.INTER_AREA)
        rows, columns = skin.shape[:2]
        solid = isinstance(surface, Obstacle)
        shapes.append((*origin, *along, radius, surface.height, solid, texel_count, columns, rows))
        texels.append(skin.cumsum(axis=0).transpose(1, 0, 2).reshape(-1, 3))
        texel_count += rows * columns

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
