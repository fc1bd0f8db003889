"""Walls and obstacles as meshes, so that pictures lie on them as in the built-in simulator."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from srl_nav.sim.scene import box_corners
from srl_nav.sim.world_file import Obstacle, Wall

_CYLINDER_FACES = 48
_WALL_THICKNESS = 0.01


def outline_of(surface: Wall | Obstacle) -> dict[str, Any]:
    """The primitive that the robot collides with."""
    if isinstance(surface, Obstacle):
        place = {"at": surface.at, "yaw": surface.yaw, "box": surface.box, "radius": surface.cylinder}
        return place | {"height": surface.height}
    dx, dy = np.subtract(surface.to, surface.start)
    place = {"at": np.add(surface.start, surface.to) / 2, "yaw": math.atan2(dy, dx), "radius": None}
    return place | {"box": (math.hypot(dx, dy), _WALL_THICKNESS), "height": surface.height}


def write_mesh(surface: Wall | Obstacle, picture: Path | None, file: Path) -> None:
    """A Wavefront file in the world's frame. A wall is two faces back to back."""
    if isinstance(surface, Wall):
        corners = np.array([surface.start, surface.to])
    elif surface.cylinder:
        angles = np.linspace(-math.pi, math.pi, _CYLINDER_FACES, endpoint=False)
        corners = np.add(surface.at, surface.cylinder * np.stack([np.cos(angles), np.sin(angles)], axis=1))
    else:
        corners = box_corners(surface)
    wraps, top = len(corners) == _CYLINDER_FACES, surface.height
    faces = []  # each is a normal, and corners of x, y, z, u, v
    for index, (first, second) in enumerate(zip(corners, np.roll(corners, -1, axis=0), strict=True)):
        left, right = (index / len(corners), (index + 1) / len(corners)) if wraps else (0, 1)
        dx, dy = (second - first) / math.dist(first, second)
        quad = [
            (*first, 0, left, 0),
            (*second, 0, right, 0),
            (*second, top, right, 1),
            (*first, top, left, 1),
        ]
        faces.append(((dy, -dx, 0), quad))
    if len(corners) > 2:
        faces.append(((0, 0, 1), [(*corner, top, 0.5, 0.99) for corner in corners]))
    _write(faces, picture, file)


def write_floor(low: Sequence[float], high: Sequence[float], picture: Path, file: Path) -> None:
    corners = [((low, high)[u][0], (low, high)[v][1], 0, u, v) for u, v in ((0, 0), (1, 0), (1, 1), (0, 1))]
    _write([((0, 0, 1), corners)], picture, file)


def _write(faces: list, picture: Path | None, file: Path) -> None:
    lines, count = ["o surface"], 0
    if picture:  # named in the SDF, ogre would take it for transparent and draw far walls over near ones
        material = file.with_suffix(".mtl")
        material.write_text(f"newmtl picture\nKa 1 1 1\nKd 1 1 1\nmap_Kd {picture.name}\n")
        lines = [f"mtllib {material.name}", *lines, "usemtl picture"]
    for number, (normal, points) in enumerate(faces, 1):
        lines.append("vn {} {} {}".format(*normal))
        lines += ["v {} {} {}\nvt {} {}".format(*point) for point in points]
        for second in range(2, len(points)):
            lines.append(
                "f " + " ".join(f"{count + i}/{count + i}/{number}" for i in (1, second, second + 1))
            )
        count += len(points)
    file.write_text("\n".join(lines) + "\n")
