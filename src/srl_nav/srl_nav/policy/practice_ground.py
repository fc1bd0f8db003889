"""Imagined steps in the robot's map. Each goal has only its surroundings, so a large map costs no more."""

import numpy as np
from scipy import ndimage

from srl_nav.errors import FitError
from srl_nav.geometry.poses import arc, compose, to_frame
from srl_nav.mapping.map import Map
from srl_nav.mapping.surfaces import cast_scans
from srl_nav.params.schema import Params
from srl_nav.planning.costmap import Costmap
from srl_nav.planning.search import NOWHERE, search
from srl_nav.policy.goal_features import goal_features
from srl_nav.sensing.scan import BEAMS, MAX_RANGE

_GOALS = 100
_HALF = 60  # cells from a goal to the edge of its window
_SIDE = 2 * _HALF + 1
_STARTS = 500  # for each goal


class PracticeGround:
    def __init__(self, place: Map, params: Params, rng: np.random.Generator) -> None:
        self._map, self._rng, self._grid = place, rng, place.grid
        self._radius = params.robot.radius + params.practice.margin
        costmap = Costmap.of_map(place, self._radius)
        roomy = np.argwhere(costmap.floor & (costmap.clearance > self._radius + 0.02))
        if not len(roomy):
            raise FitError(f"the drive found no floor that is {self._radius:.2f} m clear of every surface")
        self._goals = rng.choice(roomy, _GOALS)
        # Cells too tight to drive still lead outwards, for a robot that finds itself in one.
        cost = np.where(costmap.clearance > 0.1, np.minimum(costmap.cost, 40.0), np.inf).astype(np.float32)
        cost, floor = (
            np.pad(cost, _HALF, constant_values=np.inf),
            np.pad(np.isfinite(costmap.cost) & costmap.floor, _HALF),
        )
        ways, hops, starts = [], [], []
        for i, j in self._goals:
            window = slice(i, i + _SIDE), slice(j, j + _SIDE)
            way, before = search(cost[window].copy(), (_HALF, _HALF), NOWHERE)
            ways.append(np.minimum(way, 1e4) * self._grid.cell)
            hops.append(np.where(before < 0, _HALF * _SIDE + _HALF, before).ravel())
            starts.append(
                rng.choice(np.argwhere(floor[window] & (way < 2 * _HALF)), _STARTS) + np.array([i, j]) - _HALF
            )
        self._ways, self._starts, hop, self._ahead = np.array(ways), np.array(starts), np.array(hops), []
        for _ in range(3):
            hop = np.take_along_axis(hop, hop, axis=1)
            self._ahead.append(hop)

    def starts(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Poses, and which goal each has."""
        rng, which = self._rng, self._rng.integers(_GOALS, size=count)
        points = self._grid.centre(
            self._starts[which, rng.integers(_STARTS, size=count)] + rng.uniform(-0.5, 0.5, (count, 2))
        )
        return np.column_stack([points, rng.uniform(-np.pi, np.pi, count)]), which

    def features(self, poses: np.ndarray, which: np.ndarray) -> np.ndarray:
        nodes = np.rint(self._in_window(poses, which)).astype(int) @ (_SIDE, 1)
        ahead = [np.column_stack(np.divmod(hop[which, nodes], _SIDE)) - _HALF for hop in self._ahead[1:]]
        targets = self._grid.centre(np.stack([0 * ahead[0], *ahead], axis=1) + self._goals[which, None])
        scans = cast_scans(self._map.surfaces, compose(poses, (*self._map.lidar, 0.0)), BEAMS, MAX_RANGE)
        scans += 0.01 * self._rng.standard_normal(scans.shape, np.float32)
        return goal_features(to_frame(poses[:, None], targets), scans)

    def move(self, poses: np.ndarray, moves: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where each (distance, turn) leads with slipping wheels, and which of them crash."""
        distance = moves[:, 0] * self._rng.normal(1.0, 0.03, len(poses))
        turn = moves[:, 1] * self._rng.normal(1.0, 0.03, len(poses)) + distance * self._rng.normal(
            0.0, 0.2, len(poses)
        )
        halfway, reached = (compose(poses, arc(share * distance, share * turn)) for share in (0.5, 1.0))
        closest = np.minimum(self._clearance(halfway), self._clearance(reached))
        # Inside the margin, only a step that closes in is a crash: the robot must learn to get out.
        return reached, closest < np.minimum(self._radius, self._clearance(poses) - 1e-6)

    def way_left(self, poses: np.ndarray, which: np.ndarray) -> np.ndarray:
        return ndimage.map_coordinates(self._ways, [which, *self._in_window(poses, which).T], order=1)

    def arrived(self, poses: np.ndarray, which: np.ndarray) -> np.ndarray:
        return np.linalg.norm(poses[:, :2] - self._grid.centre(self._goals[which]), axis=1) < 0.15

    def _clearance(self, poses: np.ndarray) -> np.ndarray:
        cells = (poses[:, :2] - self._grid.origin) / self._grid.cell
        return ndimage.map_coordinates(self._map.surfaces.clearance, cells.T, order=1)

    def _in_window(self, poses: np.ndarray, which: np.ndarray) -> np.ndarray:
        cells = (poses[:, :2] - self._grid.origin) / self._grid.cell
        return np.clip(cells - self._goals[which] + _HALF, 0, _SIDE - 1)
