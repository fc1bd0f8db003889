"""A world as flat arrays for the compiled kernels."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import cv2
import numpy as np
from PIL import ImageColor

from srl_nav.geometry import from_frame
from srl_nav.sim.world_file import Obstacle, Surface, WorldFile

# Columns of Scene.shapes. A face runs from (X, Y) along (DX, DY); a cylinder stands at (X, Y).
X, Y, DX, DY, RADIUS, HEIGHT, SOLID, TEXELS, COLUMNS, ROWS = range(10)
_TEXEL_SIZE = 0.02
_MAX_TEXELS = 256


class Scene(NamedTuple):
    shapes: np.ndarray
    # RGB rows: floor, background, then each picture column by column. A column holds running sums
    # from its top, so that a pixel averages any stretch of it in two look-ups.
    texels: np.ndarray


def box_corners(obstacle: Obstacle) -> np.ndarray:
    """Counter-clockwise, so that the outside of each face is on its right."""
    corners = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)]) * obstacle.box
    return from_frame((*obstacle.at, obstacle.yaw), corners)


def build_scene(layout: WorldFile, pictures: Mapping[str, np.ndarray]) -> Scene:
    texels = [_plain(layout.floor)[0], _plain(layout.background)[0]]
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


def _plain(colour: str) -> np.ndarray:
    return np.array([[ImageColor.getrgb(colour)[:3]]], np.uint8)
