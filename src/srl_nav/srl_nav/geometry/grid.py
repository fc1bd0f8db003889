"""Square cells over a part of the floor, and the graph of moves between them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_matrix

# With knight's moves, a path on the grid is at most 3% longer than a straight line.
_MOVES = ((1, 0), (0, 1), (1, 1), (1, -1), (2, 1), (1, 2), (2, -1), (1, -2))


@dataclass(frozen=True)
class Grid:
    """Cell (i, j) is centred at `origin + cell * (i, j)`."""

    origin: np.ndarray
    cell: float
    shape: tuple[int, int]

    @classmethod
    def covering(cls, points: np.ndarray, cell: float, margin: float) -> "Grid":
        low, high = points.min(axis=0) - margin, points.max(axis=0) + margin
        columns, rows = np.ceil((high - low) / cell).astype(int) + 1
        return cls(low, cell, (int(columns), int(rows)))

    def centres(self) -> np.ndarray:
        return self.origin + self.cell * np.moveaxis(np.indices(self.shape), 0, -1)

    def index(self, points: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """The nearest cell of each point, ready to index an array of the grid's shape."""
        cells = np.rint((np.asarray(points)[..., :2] - self.origin) / self.cell).astype(int)
        cells = np.clip(cells, 0, np.subtract(self.shape, 1))
        return cells[..., 0], cells[..., 1]

    def node(self, points: ArrayLike) -> np.ndarray:
        """The nearest cell of each point, as a node of `graph`."""
        return np.asarray(np.ravel_multi_index(self.index(points), self.shape))

    def graph(self, cost: np.ndarray) -> csr_matrix:
        """Moves between cells, weighted by length times `cost`. A cell of infinite cost has none."""
        first = np.argwhere(np.isfinite(cost))
        padded = np.pad(cost, 2, constant_values=np.inf)
        sources, targets, weights = [], [], []
        for move in _MOVES:
            second = first + move
            weight = (cost[tuple(first.T)] + padded[tuple(second.T + 2)]) / 2 * self.cell * np.hypot(*move)
            passable = np.isfinite(weight)
            sources.append(np.ravel_multi_index(tuple(first[passable].T), self.shape))
            targets.append(np.ravel_multi_index(tuple(second[passable].T), self.shape))
            weights.append(weight[passable])
        edges = np.concatenate(sources), np.concatenate(targets)
        one_way = csr_matrix((np.concatenate(weights), edges), shape=(cost.size, cost.size))
        return one_way + one_way.T
