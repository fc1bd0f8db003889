"""The floor as one picture from above, with its rugs, its patches of light, and the sun's shadows."""

from typing import NamedTuple

import cv2
import numpy as np

from srl_nav.geometry.poses import from_frame
from srl_nav.sim.pictures import Pictures, rgb_of
from srl_nav.sim.scene import DX, DY, HEIGHT, RADIUS, X, Y
from srl_nav.sim.world_file import Area, WorldFile

_PER_METRE, _MAX_SIDE = 125.0, 4096
_CASTS_BELOW = 1.5  # m; a wall's shadow would fill the room


class Ground(NamedTuple):
    picture: np.ndarray  # rows along y and columns along x; empty if the floor is plain
    origin: tuple[float, float]
    per_metre: float
    sun: tuple[float, float]  # as `Sun.towards`
    shade: float  # 1 with no sun


def lay_ground(layout: WorldFile, pictures: Pictures, bounds: np.ndarray, casters: np.ndarray) -> Ground:
    """`casters` are the shapes whose shadows are drawn."""
    sun, shade = (layout.sun.towards, layout.sun.shade) if layout.sun else ((0.0, 0.0), 1.0)
    origin, size = bounds[0], bounds[1] - bounds[0]
    scale = float(min(_PER_METRE, _MAX_SIDE / size.max()))
    ground = Ground(np.zeros((0, 0, 3), np.uint8), tuple(origin.tolist()), scale, sun, shade)
    if not (layout.floor_texture or layout.rugs or layout.patches or layout.sun):
        return ground
    width, height = np.ceil(size * scale).astype(int).tolist()

    def corners(area: Area) -> np.ndarray:
        """From the top left of its picture, clockwise."""
        outline = np.array([(-0.5, 0.5), (0.5, 0.5), (0.5, -0.5), (-0.5, -0.5)]) * area.size
        return ((from_frame((*area.at, area.yaw), outline) - origin) * scale).astype(np.float32)

    tile: np.ndarray = rgb_of(layout.floor).astype(np.uint8)[None, None].repeat(64, 0).repeat(64, 1)
    if name := layout.floor_look.picture:
        sides = np.array(pictures[name].shape[1::-1]) / pictures[name].shape[1] * layout.floor_repeat
        sides = np.ceil(sides * scale).clip(1, _MAX_SIDE).astype(int).tolist()
        tile = cv2.resize(pictures[name][::-1], sides, interpolation=cv2.INTER_AREA)
    picture = np.tile(tile, (height // len(tile) + 1, width // tile.shape[1] + 1, 1))[:height, :width].copy()
    for rug in layout.rugs:
        if rug.picture:
            rows, columns, _ = (skin := pictures[rug.picture]).shape
            onto = cv2.getAffineTransform(
                np.array([(0, 0), (columns, 0), (columns, rows)], np.float32), corners(rug)[:3]
            )
            cv2.warpAffine(skin, onto, (width, height), picture, borderMode=cv2.BORDER_TRANSPARENT)
        else:
            _fill(picture, corners(rug), rgb_of(rug.color).tolist())
    light = np.ones((height, width), np.float32)
    for patch in layout.patches:
        _fill(light, corners(patch), [patch.light])
    for shape in casters[(casters[:, HEIGHT] < _CASTS_BELOW) & (shade < 1)]:
        foot, reach = (shape[[X, Y]] - origin) * scale, -scale * shape[HEIGHT] * np.array(sun)
        if shape[RADIUS]:
            ends = np.rint([foot, foot + reach]).astype(int).tolist()
            cv2.line(
                light, ends[0], ends[1], [shade], min(max(1, round(2 * shape[RADIUS] * scale)), _MAX_SIDE)
            )
        else:
            along = shape[[DX, DY]] * scale
            _fill(light, foot + np.array([(0, 0), along, along + reach, reach]), [shade])
    lit = cv2.multiply(picture, cv2.merge([cv2.blur(light, (3, 3))] * 3), dtype=cv2.CV_8U)
    return ground._replace(picture=lit)


def _fill(picture: np.ndarray, corners: np.ndarray, value: list[float]) -> None:
    cv2.fillConvexPoly(picture, np.rint(corners).astype(np.int32), value)
