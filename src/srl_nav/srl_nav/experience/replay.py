"""Ring buffers of steps."""

from collections.abc import Mapping

import numpy as np


class Replay:
    """Named columns that keep the latest `capacity` rows."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.added = 0
        self._columns: dict[str, np.ndarray] = {}

    def __len__(self) -> int:
        return min(self.added, self.capacity)

    def __getitem__(self, name: str) -> np.ndarray:
        return self._columns[name]

    def add(self, rows: Mapping[str, np.ndarray]) -> np.ndarray:
        """Append a batch, and return where it went."""
        count = len(next(iter(rows.values())))
        places = (self.added + np.arange(count)) % self.capacity
        for name, values in rows.items():
            if name not in self._columns:
                self._columns[name] = np.zeros((self.capacity, *values.shape[1:]), values.dtype)
            self._columns[name][places] = values
        self.added += count
        return places

    def set_columns(self, columns: Mapping[str, np.ndarray]) -> None:
        """Of a full replay."""
        self._columns |= columns

    def arrays(self) -> dict[str, np.ndarray]:
        return {name: values[: len(self)] for name, values in self._columns.items()} | {
            "added": np.array(self.added)
        }

    def load(self, arrays: Mapping[str, np.ndarray]) -> None:
        """The reverse of `arrays`, for an empty replay."""
        if arrays["added"]:
            self.add({name: values for name, values in arrays.items() if name != "added"})
        self.added = int(arrays["added"])

    def latest(self, count: int) -> np.ndarray:
        """Where the latest rows are, oldest first."""
        return np.arange(self.added - min(count, len(self)), self.added) % self.capacity

    def sample(self, rng: np.random.Generator, count: int, latest: int) -> np.ndarray:
        """Rows drawn evenly from the `latest` ones."""
        return (self.added - 1 - rng.integers(min(latest, len(self)), size=count)) % self.capacity


class PrioritisedReplay(Replay):
    """Draws a row in proportion to a power of its last error (Schaul et al., 2016)."""

    _EXPONENT = 0.5
    _CORRECTION = 0.5
    _FLOOR = 0.05

    def __init__(self, capacity: int) -> None:
        super().__init__(capacity)
        self._priorities = np.zeros(capacity)

    def add(self, rows: Mapping[str, np.ndarray]) -> np.ndarray:
        places = super().add(rows)
        self._priorities[places] = 1.0
        return places

    def sample_by_priority(self, rng: np.random.Generator, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Rows, and the weights that partly undo the bias of drawing them so."""
        totals = np.cumsum(self._priorities[: len(self)])
        rows = rng.permutation(
            np.searchsorted(totals, (np.arange(count) + rng.random()) / count * totals[-1])
        )
        weights = self._priorities[rows] ** -self._CORRECTION
        return rows, (weights / weights.mean()).astype(np.float32)

    def set_errors(self, rows: np.ndarray, errors: np.ndarray) -> None:
        self._priorities[rows] = (np.abs(errors) + self._FLOOR) ** self._EXPONENT


def n_step_returns(
    replay: Replay, rows: np.ndarray, steps: int, gamma: float | np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The summed reward of up to `steps` steps from each row, the discount after them, and their last row.

    It reads the columns `reward`, `terminal` and `continued` (the next row is the very next step).
    A timeout is not terminal, so it keeps its discount.
    """
    returns, discounts = replay["reward"][rows], np.full(len(rows), gamma, np.float32)
    for _ in range(steps - 1):
        going = replay["continued"][rows]
        rows = (rows + going) % replay.capacity
        returns = returns + going * discounts * replay["reward"][rows]
        discounts = np.where(going, discounts * np.asarray(gamma, np.float32), discounts)
    return returns, discounts * ~replay["terminal"][rows], rows
