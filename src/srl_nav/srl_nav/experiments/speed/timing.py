"""What the measurements of both sides share."""

import statistics
import time
from collections.abc import Callable
from typing import NamedTuple

RACE_TARGET, RACE_CHECK_EVERY, RACE_CHECK_EPISODES = 0.9, 500, 50


class Finish(NamedTuple):
    """Where a race ended: at the target, or at its limit. Checks take none of the time."""

    steps: int
    seconds: float
    success: float


def rate(work: Callable[[], object], seconds: float = 1.0) -> float:
    """Calls a second: the median of five timings, after one call to compile."""
    work()
    rates = []
    for _ in range(5):
        start, count = time.perf_counter(), 0
        while (elapsed := time.perf_counter() - start) < seconds:
            work()
            count += 1
        rates.append(count / elapsed)
    return statistics.median(rates)
