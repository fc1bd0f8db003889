"""Zones that no part of the robot may enter, such as the top of the stairs."""

import math
from collections.abc import Mapping
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import ArrayLike

from srl_nav.geometry.grid import Grid
from srl_nav.geometry.poses import from_frame, to_frame

_MARGIN = 0.06  # m, for the error of a sure pose
_TOO_DEEP = 0.15  # m from the robot's centre
_SPACING = 0.04  # m between the points of an edge


class KeepOut:
    def __init__(self, zones: Mapping[str, ArrayLike]) -> None:
        """Each is a polygon or, with two corners, a line."""
        self._zones = {name: np.array(corners, float) for name, corners in zones.items()}

    def __bool__(self) -> bool:
        return bool(self._zones)

    def moved(self, frame: np.ndarray) -> "KeepOut":
        """For a frame in which the map's lies at this pose."""
        return KeepOut({name: from_frame(frame, corners) for name, corners in self._zones.items()})

    @cached_property
    def edge(self) -> np.ndarray:
        sides = [
            np.linspace(first, second, 2 + int(math.dist(first, second) / _SPACING))
            for corners in self._zones.values()
            for first, second in zip(corners, np.roll(corners, 1, axis=0), strict=True)
        ]
        return np.concatenate([np.zeros((0, 2)), *sides])

    def touched(self, point: ArrayLike, radius: float) -> str | None:
        """The name of a zone that a circle reaches into."""
        x, y = np.asarray(point, float)[:2].tolist()
        for name, corners in self._zones.items():
            if cv2.pointPolygonTest(corners.astype(np.float32), (x, y), measureDist=True) > -radius:
                return name
        return None

    def stood_in(self, pose: np.ndarray) -> str | None:
        """The name of a zone that the robot is too deep in to drive out of."""
        return self.touched(pose, _TOO_DEEP)

    def clearance(self, grid: Grid) -> np.ndarray:
        """Of each cell, less the margin. It errs on the low side."""
        free = np.ones(grid.shape, np.uint8)
        for corners in self._zones.values():
            cells = np.rint((corners - grid.origin) / grid.cell).astype(np.int32)
            cv2.fillPoly(free, [cells[:, ::-1]], (0,))
        distance = cv2.distanceTransform(free, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
        return np.clip((distance - 0.5) * np.float32(grid.cell) - np.float32(_MARGIN), 0.0, 1e3)

    def fence(self, pose: np.ndarray, reach: float) -> np.ndarray:
        """The edges as a lidar would show them if they were walls, brought nearer by the margin."""
        points = to_frame(pose, self.edge[np.abs(self.edge - pose[:2]).max(axis=1) < reach])
        return points * np.maximum(1 - _MARGIN / (np.hypot(*points.T)[:, None] + 1e-9), 0.1)


NO_ZONES = KeepOut({})
