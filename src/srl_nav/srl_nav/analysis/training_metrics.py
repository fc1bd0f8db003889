"""The thesis's measures of how training went."""

from collections.abc import Sequence

import numpy as np

WINDOW = 20  # episodes; the thesis's moving average


def moving_average(values: Sequence[float] | np.ndarray) -> np.ndarray:
    """Over the last `WINDOW` values, or as many as there are so far."""
    sums = np.convolve(values, np.ones(WINDOW))[: len(values)]
    return sums / np.minimum(np.arange(len(values)) + 1, WINDOW)


def found_goal_at(outcomes: Sequence[str]) -> int | None:
    """The first episode by which half of the last 20, exploring actions included, had reached the goal."""
    counts = np.convolve(np.array(outcomes) == "success", np.ones(WINDOW))[: len(outcomes)]
    reached = np.flatnonzero(counts >= WINDOW / 2)
    return int(reached[0]) + 1 if len(reached) else None
