"""Ways to a goal across the room model, which keep clear of surfaces where there is space to."""

from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import dijkstra

from srl_nav.mapping.map import Room

COMFORT = 0.15  # m beyond the robot's radius, inside which a route costs more
_SQUEEZE_COST = 100.0
_LOOK_AHEAD_HOPS = (4, 8)


class Routes(NamedTuple):
    """For each goal (rows) and each cell of the room (columns)."""

    cost: np.ndarray  # about the metres left to drive
    ahead: np.ndarray  # the cells a few hops further along, on a last axis


class Planner:
    def __init__(self, room: Room, radius: float) -> None:
        self._grid = room.grid
        crowding = np.clip(1 - (room.clearance - radius) / COMFORT, 0.0, 1.0)
        cost = np.where(room.clearance > radius, 1 + 3 * crowding**2, _SQUEEZE_COST)
        # Cells too tight to drive still lead outwards, for a robot that finds itself in one.
        self._graph = room.grid.graph(np.where(room.known & (room.clearance > 0.1), cost, np.inf))
        self.centres = room.grid.centres().reshape(-1, 2)

    def to(self, goals: np.ndarray) -> Routes:
        nodes = self._grid.node(goals)
        cost, hop = dijkstra(self._graph, indices=nodes, return_predecessors=True)
        hop = np.where(hop < 0, nodes[:, None].astype(np.int32), hop)  # with no route, head straight there
        ahead, hops = [], 1
        while hops < max(_LOOK_AHEAD_HOPS):
            hop, hops = np.take_along_axis(hop, hop, axis=1), 2 * hops
            if hops in _LOOK_AHEAD_HOPS:
                ahead.append(hop)
        return Routes(np.minimum(cost, 1e4).astype(np.float32), np.stack(ahead, axis=-1))

    def waypoints(self, routes: Routes, which: np.ndarray, poses: np.ndarray) -> np.ndarray:
        """For each pose, the points ahead on the way to its goal."""
        return self.centres[routes.ahead[which, self._grid.node(poses)]]

    def cost_at(self, routes: Routes, which: np.ndarray, poses: np.ndarray) -> np.ndarray:
        """The cost between cell centres, interpolated."""
        place = np.clip(
            (poses[:, :2] - self._grid.origin) / self._grid.cell, 0, np.subtract(self._grid.shape, 1.001)
        )
        low, stride = place.astype(int), self._grid.shape[1]
        (u, v), node = (place - low).T, low[:, 0] * stride + low[:, 1]
        corners = [routes.cost[which, node + offset] for offset in (0, 1, stride, stride + 1)]
        return (1 - u) * ((1 - v) * corners[0] + v * corners[1]) + u * ((1 - v) * corners[2] + v * corners[3])
