"""What it costs to drive over each cell."""

import math
from functools import cached_property

import cv2
import numpy as np
from numba import njit

from srl_nav.geometry.grid import Grid
from srl_nav.mapping.map import Map
from srl_nav.planning.keep_out import NO_ZONES, KeepOut
from srl_nav.planning.search import NOWHERE, search, trace

COMFORT = 0.22  # m beyond the robot's radius, inside which a path costs more
_SQUEEZE = 0.04  # m beyond the radius, inside which it costs far more
_BERTH = 0.28  # m beyond the radius
_UNKNOWN_COST, _GONE_COST, _THROUGH_COST = 4.0, 15.0, 60.0
_BEYOND = 60  # cells
_ESCAPE = 0.35  # m over which a path may be as tight as its start is
NO_POINTS = np.zeros((0, 2))


class Costmap:
    def __init__(
        self,
        grid: Grid,
        clearance: np.ndarray,
        known: np.ndarray,
        radius: float,
        visited: np.ndarray = NO_POINTS,
        surface: np.ndarray = NO_POINTS,
        zones: KeepOut = NO_ZONES,
    ) -> None:
        """`radius` includes the margin that the robot keeps. `clearance` is from the points of `surface`."""
        self._visited, self.surface, self.zones = visited, surface, zones
        clearance = np.minimum(clearance, zones.clearance(grid)) if zones else clearance
        self.grid, self.clearance, self.known, self.radius = grid, clearance, known, radius

    @classmethod
    def of_map(cls, place: Map, radius: float, zones: KeepOut = NO_ZONES) -> "Costmap":
        surfaces = place.surfaces
        return cls(
            place.grid, surfaces.clearance, place.known, radius, place.poses[:, :2], surfaces.points, zones
        )

    @classmethod
    def open_ground(cls, points: np.ndarray, radius: float) -> "Costmap":
        """For a robot with no map: empty floor, well past these points."""
        grid = Grid.covering(points, 0.05, margin=6.0)
        return cls(grid, np.full(grid.shape, 1e3, np.float32), np.ones(grid.shape, bool), radius)

    def reaching(self, point: np.ndarray) -> "Costmap":
        """With unknown space added, if need be, to well past this point."""
        grid = self.grid
        cell = np.rint((point - grid.origin) / grid.cell).astype(int)
        pad = np.maximum([_BEYOND - cell, cell + _BEYOND - grid.shape], 0).T
        clearance, known = np.pad(self.clearance, pad, constant_values=1.0), np.pad(self.known, pad)
        wider = Grid(grid.centre(-pad[:, 0]), grid.cell, (len(known), known.shape[1]))
        return Costmap(wider, clearance, known, self.radius, self._visited, self.surface, self.zones)

    def without(self, gone: np.ndarray) -> "Costmap":
        """Where these points of the surface were, a path is dear but possible."""
        clearance = np.full_like(self.clearance, 1.0)
        other = Costmap(
            self.grid, clearance, self.known, self.radius, self._visited, self.surface[~gone], self.zones
        )
        other._add(other.clearance, other.cost, other.surface)
        other.cost += np.minimum(self.cost - 1, _GONE_COST)
        return other

    @cached_property
    def floor(self) -> np.ndarray:
        """Known cells on which the robot fits, joined to where it has been or else to the most others."""
        fits = (self.known & (self.clearance >= self.radius)).astype(np.uint8)
        _, regions, sizes, _ = cv2.connectedComponentsWithStats(fits)
        if len(driven := np.setdiff1d(regions[self.grid.index(self._visited)], 0)):
            return np.isin(regions, driven)
        return regions == 1 + sizes[1:, cv2.CC_STAT_AREA].argmax() if len(sizes) > 1 else fits > 0

    @cached_property
    def cost(self) -> np.ndarray:
        return _costs(self.clearance, self.known, self.radius)

    def refusal(self, goal: np.ndarray) -> str:
        """Why the robot cannot drive to a point; empty if it can."""
        if not np.isfinite(goal).all():
            return "the goal is not a finite point"
        where, cell = f"({goal[0]:.2f}, {goal[1]:.2f})", self.cell(np.clip(goal, -1e4, 1e4))
        if zone := self.zone_at(goal):
            return f"{where} is in the keep-out zone {zone}, or too near it"
        if (room := self.clearance[cell]) < self.radius:
            return f"{where} is {room:.2f} m from a wall or obstacle; the robot needs {self.radius:.2f} m"
        if self.floor[cells_around(cell, 3)].any():
            return ""
        if not self.known[cell]:
            return f"{where} is outside the known room, or inside an obstacle"
        return f"{where} lies behind a gap that is too narrow for the robot"

    def zone_at(self, goal: np.ndarray) -> str | None:
        """The name of a keep-out zone that rules a goal out."""
        return self.zones.touched(goal, self.radius + 0.09)

    def cell(self, point: np.ndarray) -> tuple[int, int]:
        i, j = self.grid.index(point)
        return int(i), int(j)

    def search(
        self,
        start: np.ndarray,
        goal: np.ndarray | None = None,
        obstacles: np.ndarray = NO_POINTS,
        known_only: bool = False,
        through: bool = False,
        vague: np.ndarray = NO_POINTS,
    ) -> tuple[np.ndarray, np.ndarray]:
        """As `planning.search`, round these `obstacles` too or, at a high cost, `through` them.

        Where there is room it gives a wide berth to the `vague` ones, which may be larger than they seem.
        """
        clearance, cost, cell = self.clearance, self.cost.copy(), self.cell(start)
        if len(obstacles):
            clearance = clearance.copy()
            self._add(clearance, cost, obstacles)
        if len(vague):
            _add_berth(cost, (vague - self.grid.origin) / self.grid.cell, self.grid.cell, self.radius)
        if through:
            cost[np.isinf(cost) & np.isfinite(self.cost)] = _THROUGH_COST
        if known_only:
            cost[~self.known] = np.inf
        near = cells_around(cell, round(_ESCAPE / self.grid.cell))
        leads_out = np.isinf(cost[near]) & (
            clearance[near] >= max(min(clearance[cell], self.radius) - 0.02, 0.1)
        )
        cost[near][leads_out] = 30.0
        return search(cost, cell, NOWHERE if goal is None else self.cell(goal))

    def path(self, before: np.ndarray, goal: np.ndarray) -> np.ndarray:
        """Points a cell apart, from a search's start to the goal."""
        corners = np.concatenate([self.grid.centre(trace(before, self.cell(goal))), goal[None]])
        along = np.append(0.0, np.cumsum(np.linalg.norm(np.diff(corners, axis=0), axis=1)))
        at = np.linspace(0, along[-1], math.ceil(along[-1] / self.grid.cell) + 1)
        return np.column_stack([np.interp(at, along, values) for values in corners.T])

    def _add(self, clearance: np.ndarray, cost: np.ndarray, points: np.ndarray) -> None:
        _add_obstacles(
            clearance, cost, (points - self.grid.origin) / self.grid.cell, self.grid.cell, self.radius
        )


def cells_around(cell: tuple[int, int], reach: int) -> tuple[slice, slice]:
    return slice(max(0, cell[0] - reach), cell[0] + reach + 1), slice(
        max(0, cell[1] - reach), cell[1] + reach + 1
    )


@njit(cache=True, inline="always")
def _cost_of(room: float) -> float:
    if room < 0:
        return np.inf
    return 1 + 2.5 * max(0.0, 1 - room / COMFORT) ** 2 + 25 * max(0.0, 1 - room / _SQUEEZE) ** 2


@njit(cache=True)
def _costs(clearance: np.ndarray, known: np.ndarray, radius: float) -> np.ndarray:
    cost = np.empty(clearance.shape, np.float32)
    for i in range(cost.shape[0]):
        for j in range(cost.shape[1]):
            cost[i, j] = _cost_of(clearance[i, j] - radius) + (0.0 if known[i, j] else _UNKNOWN_COST)
    return cost


@njit(cache=True, inline="always")
def _cells_near(shape: tuple[int, ...], x: float, y: float, reach: float) -> tuple[range, range]:
    """All is in cells."""
    return (
        range(max(0, int(x) - int(reach) - 1), min(shape[0], int(x) + int(reach) + 3)),
        range(max(0, int(y) - int(reach) - 1), min(shape[1], int(y) + int(reach) + 3)),
    )


@njit(cache=True)
def _add_obstacles(
    clearance: np.ndarray, cost: np.ndarray, points: np.ndarray, cell: float, radius: float
) -> None:
    for x, y in points:
        rows, columns = _cells_near(cost.shape, x, y, (radius + COMFORT) / cell)
        for i in rows:
            for j in columns:
                distance = cell * math.sqrt((i - x) ** 2 + (j - y) ** 2)
                if distance < clearance[i, j]:
                    clearance[i, j], cost[i, j] = distance, max(cost[i, j], _cost_of(distance - radius))


@njit(cache=True)
def _add_berth(cost: np.ndarray, points: np.ndarray, cell: float, radius: float) -> None:
    for x, y in points:
        rows, columns = _cells_near(cost.shape, x, y, (radius + _BERTH) / cell)
        for i in rows:
            for j in columns:
                room = cell * math.sqrt((i - x) ** 2 + (j - y) ** 2) - radius
                cost[i, j] = max(cost[i, j], 6 * (1 - room / _BERTH) + 1)
