"""Where the robot can go in a world: random places, and shortest paths for scoring."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy import ndimage
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import dijkstra

from srl_nav.errors import InputError
from srl_nav.geometry.grid import Grid
from srl_nav.sim.collision import clearance, clearances, sweep

PLACE_CLEARANCE = 0.35
PLACE_SEPARATION = 0.5
_CELL = 0.025
_MAX_CELLS_ACROSS = 400


class FreeSpace:
    """The positions that the robot can reach from home, within the box around `extent`."""

    def __init__(self, shapes: np.ndarray, extent: np.ndarray, home: Sequence[float], radius: float) -> None:
        self._shapes, self._radius = shapes, radius
        cell = max(_CELL, np.ptp(extent, axis=0).max() / _MAX_CELLS_ACROSS)
        self.grid = Grid.covering(extent, cell, margin=0.0)
        self._centres = self.grid.centres().reshape(-1, 2)
        room = clearances(shapes, self._centres).reshape(self.grid.shape)
        # On a coarse grid, a small robot's cells must still not join across a wall.
        regions, _ = ndimage.label(room > max(radius, 1.2 * cell), np.ones((3, 3)))
        self.reachable = regions > 0
        if self.reachable.any():
            self.reachable &= regions == regions.flat[self._nearest_node(home)]
        self._roomy = self._centres[(self.reachable & (room > PLACE_CLEARANCE - cell)).ravel()]

    def contains(self, point: Sequence[float]) -> bool:
        if not self.reachable.any() or clearance(self._shapes, point[0], point[1]) <= self._radius:
            return False
        nearest = self._centres[self._nearest_node(point)]
        return math.dist(nearest, point[:2]) < 2 * self.grid.cell

    def random_place(
        self, rng: np.random.Generator, away_from: Sequence[float] | None
    ) -> tuple[float, float]:
        """A point drawn evenly from those that scoring allows as a start or goal."""
        for _ in range(2000 if len(self._roomy) else 0):
            centre = self._roomy[rng.integers(len(self._roomy))]
            x, y = (centre + self.grid.cell * (rng.random(2) - 0.5)).tolist()
            apart = away_from is None or math.dist((x, y), away_from[:2]) >= PLACE_SEPARATION
            if apart and clearance(self._shapes, x, y) >= max(PLACE_CLEARANCE, self._radius + 0.01):
                return x, y
        raise InputError(
            f"no room for random places {PLACE_CLEARANCE} m from every surface and {PLACE_SEPARATION} m apart"
        )

    def shortest_path(self, start: Sequence[float], goal: Sequence[float]) -> float:
        """Length of the shortest crash-free path: a grid path, pulled taut."""
        if self._in_sight(start, goal):
            return math.dist(start[:2], goal)
        _, towards_goal = dijkstra(self._graph, indices=self._nearest_node(goal), return_predecessors=True)
        path, node = [tuple(start[:2])], self._nearest_node(start)
        while node >= 0:
            path.append(tuple(self._centres[node]))
            node = towards_goal[node]
        path.append(tuple(goal))
        # The shortest chain of straight lines between the path's points.
        lengths = [0.0]
        for index, point in enumerate(path[1:], 1):
            options = sorted((lengths[i] + math.dist(path[i], point), i) for i in range(index))
            lengths.append(
                next(way for way, i in options if i == index - 1 or self._in_sight(path[i], point))
            )
        return lengths[-1]

    @cached_property
    def _graph(self) -> csr_matrix:
        return self.grid.graph(np.where(self.reachable, 1.0, np.inf))

    def _nearest_node(self, point: Sequence[float]) -> int:
        distances = np.square(self._centres - point[:2]).sum(axis=1)
        return int(np.where(self.reachable.ravel(), distances, np.inf).argmin())

    def _in_sight(self, start: Sequence[float], end: Sequence[float]) -> bool:
        dx, dy = end[0] - start[0], end[1] - start[1]
        heading, length = math.atan2(dy, dx), math.hypot(dx, dy)
        return not sweep(self._shapes, self._radius, start[0], start[1], heading, length, 0.0)[1]
