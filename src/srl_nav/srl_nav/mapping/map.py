"""A model of the room, built from the robot's own scans, to practise and find routes in."""

import math
from collections.abc import Mapping

import numpy as np
from numba import njit
from scipy import ndimage
from scipy.spatial import KDTree

from srl_nav.errors import FitError
from srl_nav.mapping.occupancy import OccupancyGrid
from srl_nav.mapping.scan_matching import CELL, PASSES, patch
from srl_nav.params.schema import RobotParams
from srl_nav.sensing.scan import BEAM_DIRECTIONS, MAX_RANGE, MIN_RANGE

_SIGHT_LIMIT = 3.0  # further than this from any surface, scans are too thin to tell the pose
_HALF_ELEMENT = 0.045  # each surface cell stands for a short piece of wall


class Room:
    def __init__(self, survey: OccupancyGrid, radius: float) -> None:
        self.survey, self.grid = survey, survey.grid
        cells, self.points = survey.surface()
        if not len(cells):
            raise FitError("the lidar saw no surface; it needs walls or furniture within 5 m")
        self._tangents = _tangents(survey.sums, cells)
        self.clearance, self._nearest = KDTree(self.points).query(self.grid.centres())
        seen = ndimage.binary_closing(survey.sums[..., PASSES] > 0, iterations=2)
        self.known = seen & (self.clearance < _SIGHT_LIMIT)
        regions, _ = ndimage.label(self.known & (self.clearance > radius - CELL), np.ones((3, 3)))
        home = regions[self.grid.index((0.0, 0.0))] or np.bincount(regions[regions > 0], minlength=1).argmax()
        self.floor = (regions == home) & (regions > 0)  # joined to home, and about wide enough to stand on

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], robot: RobotParams) -> "Room":
        return cls(OccupancyGrid.from_arrays(arrays, robot.lidar_x), robot.radius)

    def clearance_at(self, points: np.ndarray) -> np.ndarray:
        """Distance to the nearest surface."""
        return np.linalg.norm(points[..., :2] - self.points[self._nearest[self.grid.index(points)]], axis=-1)

    def refusal(self, goal: np.ndarray, radius: float) -> str:
        """Why a robot of this radius cannot drive to a point; empty if it can."""
        if not np.isfinite(goal).all():
            return "the goal is not a finite point"
        where, point = f"({goal[0]:.2f}, {goal[1]:.2f})", np.clip(goal, -1e3, 1e3)
        cell, clearance = self.grid.index(point), float(self.clearance_at(point))
        if clearance < radius:
            return f"{where} is {clearance:.2f} m from a wall or obstacle; the robot needs {radius:.2f} m"
        if not self.known[cell]:
            return f"{where} is outside the known room, or inside an obstacle"
        return "" if self.floor[cell] else f"{where} lies behind a gap that is too narrow for the robot"

    def random_poses(self, rng: np.random.Generator, count: int, clearance: float) -> np.ndarray:
        cells = np.argwhere(self.floor & (self.clearance >= clearance))
        if not len(cells):
            raise FitError(f"the drive found no floor that is {clearance:.2f} m clear of every surface")
        points = self.grid.origin + CELL * (rng.choice(cells, count) + rng.uniform(-0.5, 0.5, (count, 2)))
        return np.column_stack([points, rng.uniform(-np.pi, np.pi, count)])

    def scans_at(self, poses: np.ndarray) -> np.ndarray:
        """The scans that the lidar would give."""
        origin = self.grid.origin
        model = self.points - origin, self._tangents, self._nearest, self.clearance
        return _cast(*model, poses - np.append(origin, 0.0), self.survey.lidar_x, BEAM_DIRECTIONS)


@njit(cache=True)
def _tangents(sums: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """Which way the surface runs in each cell; zero for a corner or a thin leg."""
    tangents = np.zeros((len(cells), 2))
    for index, (i, j) in enumerate(cells):
        _, _, _, xx, xy, yy = patch(sums, i, j)
        if math.hypot(xx - yy, 2 * xy) > 0.5 * (xx + yy) + 1e-6:
            angle = math.atan2(2 * xy, xx - yy) / 2
            tangents[index] = math.cos(angle), math.sin(angle)
    return tangents


@njit(cache=True, error_model="numpy")
def _cast(
    points: np.ndarray,
    tangents: np.ndarray,
    nearest: np.ndarray,
    clearance: np.ndarray,
    poses: np.ndarray,
    lidar_x: float,
    directions: np.ndarray,
) -> np.ndarray:
    """Marches each beam through the open cells, and tests the nearest piece of surface once it is close."""
    scans = np.full((len(poses), len(directions)), MAX_RANGE, np.float32)
    for row in range(len(poses)):
        cos, sin = math.cos(poses[row, 2]), math.sin(poses[row, 2])
        x, y = poses[row, 0] + lidar_x * cos, poses[row, 1] + lidar_x * sin
        for beam in range(len(directions)):
            ray_x = cos * directions[beam, 0] - sin * directions[beam, 1]
            ray_y = sin * directions[beam, 0] + cos * directions[beam, 1]
            reach = 0.0
            while reach < MAX_RANGE:
                i, j = int((x + reach * ray_x) / CELL + 0.5), int((y + reach * ray_y) / CELL + 0.5)
                if not (0 <= i < clearance.shape[0] and 0 <= j < clearance.shape[1]):
                    break
                reach += max(clearance[i, j] - CELL, CELL / 2)
                if clearance[i, j] > 1.5 * CELL:
                    continue
                piece = nearest[i, j]
                px, py, tx, ty = (
                    points[piece, 0] - x,
                    points[piece, 1] - y,
                    tangents[piece, 0],
                    tangents[piece, 1],
                )
                if tx == 0 and ty == 0:
                    tx, ty = -ray_y * 0.6, ray_x * 0.6  # a blob faces every beam
                facing = ray_x * ty - ray_y * tx
                if abs(px * ray_y - py * ray_x) < _HALF_ELEMENT * abs(facing):
                    scans[row, beam] = min(max((px * ty - py * tx) / facing, MIN_RANGE), MAX_RANGE)
                    break
    return scans
