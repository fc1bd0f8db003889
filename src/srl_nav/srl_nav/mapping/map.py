"""The map. Keyframes and their pose graph are the data, and all else is derived from them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np

from srl_nav.geometry.grid import Grid
from srl_nav.mapping.occupancy import CELL, FROM_AFAR, SEEN, OccupancyGrid
from srl_nav.mapping.odometry import UNCALIBRATED
from srl_nav.mapping.surfaces import Surfaces, surfaces_of


def _no_points() -> np.ndarray:
    return np.zeros((0, 2))


@dataclass(frozen=True, eq=False)
class Map:
    lidar: tuple[float, float]
    poses: np.ndarray = field(default_factory=lambda: np.zeros((0, 3)))
    scans: list[np.ndarray] = field(default_factory=list)  # each keyframe's rays
    edges: np.ndarray = field(default_factory=lambda: np.zeros((0, 14)))
    calibration: np.ndarray = field(default_factory=UNCALIBRATED.copy)
    # What is known with no keyframe behind it, as in a user's own map. A view is the way a surface faces.
    given_surface: np.ndarray = field(default_factory=_no_points)
    given_views: np.ndarray = field(default_factory=_no_points)
    given_floor: np.ndarray = field(default_factory=_no_points)

    def arrays(self) -> dict[str, np.ndarray]:
        plain = ("poses", "edges", "calibration", "given_surface", "given_views", "given_floor")
        return {f"map.{name}": getattr(self, name) for name in plain} | {
            "map.rays": np.concatenate([np.zeros((0, 3), np.float32), *self.scans]),
            "map.ray_counts": np.array([len(scan) for scan in self.scans], np.int32),
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], lidar: tuple[float, float]) -> "Map":
        def read(name: str, columns: int) -> np.ndarray:
            return np.array(arrays[f"map.{name}"], float).reshape(-1, columns)

        poses, rays, counts = read("poses", 3), read("rays", 3).astype(np.float32), arrays["map.ray_counts"]
        if counts.shape != (len(poses),) or counts.sum() != len(rays):
            raise ValueError("map.ray_counts does not fit the keyframes")
        scans = np.split(rays, np.cumsum(counts))[:-1]
        given = read("given_surface", 2), read("given_views", 2), read("given_floor", 2)
        if len(given[0]) != len(given[1]):
            raise ValueError("map.given_views does not fit the surface")
        return cls(lidar, poses, scans, read("edges", 14), read("calibration", 2).reshape(2, 2), *given)

    @cached_property
    def occupancy(self) -> OccupancyGrid:
        extent = np.concatenate([self.poses[:, :2], self.given_surface, self.given_floor])
        occupancy = OccupancyGrid(extent if len(extent) else np.zeros((1, 2)))
        occupancy.add_echoes(self.given_surface, self.given_views)
        occupancy.sums[..., SEEN][occupancy.grid.index(self.given_floor)] = FROM_AFAR
        for pose, rays in zip(self.poses, self.scans, strict=True):
            occupancy.add_scan(pose, rays, self.lidar)
        return occupancy

    @property
    def grid(self) -> Grid:
        return self.occupancy.grid

    @cached_property
    def surfaces(self) -> Surfaces:
        return surfaces_of(self.occupancy)

    @cached_property
    def known(self) -> np.ndarray:
        return seen_cells(self.occupancy)

    @property
    def floor_area(self) -> float:
        return float(self.known.sum()) * CELL**2


def seen_cells(occupancy: OccupancyGrid, at_least: float = FROM_AFAR) -> np.ndarray:
    """The cells that beams have crossed, and the slivers between beams."""
    seen = (occupancy.sums[..., SEEN] >= at_least).astype(np.uint8)
    return cv2.morphologyEx(seen, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8)) > 0
