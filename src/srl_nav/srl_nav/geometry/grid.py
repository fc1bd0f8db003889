"""Square cells over a part of the floor."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike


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

    def centre(self, cells: ArrayLike) -> np.ndarray:
        return self.origin + self.cell * np.asarray(cells)
