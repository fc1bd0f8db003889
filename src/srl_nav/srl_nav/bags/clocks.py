"""Puts a bag's topics on one clock, with the recorder's receive times as the go-between."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from srl_nav.errors import InputError
from srl_nav.sensing.synchroniser import SECOND

Times = Sequence[tuple[int, int]]  # of a topic's first messages: when each was received, and its stamp


class Clock(NamedTuple):
    by_receipt: bool = False
    shift: int = 0

    def time(self, received: int, stamp: int) -> int:
        """0 for a stamp that was left unset."""
        value = received if self.by_receipt else stamp
        return value + self.shift if value > 0 or not self.shift else 0


def common_clocks(
    topics: Mapping[str, Times], tolerances: dict[str, float]
) -> tuple[dict[str, Clock], list[str]]:
    """Each topic's clock, and what was done. The first topic with stamps of its own sets the time.

    A topic may arrive later than the others by its tolerance, in seconds, and still be on their clock.
    """
    arrays = {name: np.array(times, np.int64).reshape(-1, 2).T for name, times in topics.items()}
    stamped = [name for name, (_, stamps) in arrays.items() if _ticks(stamps)]
    clocks, notes = {}, []
    for name, (received, stamps) in arrays.items():
        if name not in stamped and not _ticks(received):
            raise InputError(f"{name}'s stamps are all {stamps[0] / SECOND:g}, and so are its receive times")
        shift = _gap(arrays[stamped[0]], received, stamps if name in stamped else received) if stamped else 0
        if name not in stamped:
            clocks[name] = Clock(True, shift or 0)
            notes.append(f"{name}'s stamps are all {stamps[0] / SECOND:g}, so its receive times are used")
        elif shift is None:
            clocks[name], leader = Clock(), arrays[stamped[0]][1]
            if abs(gap := int(leader[0] - stamps[0])) > 60 * SECOND + max(np.ptp(leader), np.ptp(stamps)):
                raise InputError(
                    f"{name}'s stamps are {_said(gap)} {stamped[0]}'s, with no receive times to mend that"
                )
        elif abs(shift) > tolerances[name] * SECOND:
            clocks[name] = Clock(False, shift)
            notes.append(f"{name}'s stamps are {_said(shift)} {stamped[0]}'s, and are moved to match")
        else:
            clocks[name] = Clock()
    return clocks, notes


def _ticks(times: np.ndarray) -> bool:
    return len(times) < 3 or len(np.unique(times)) > len(times) / 10 + 1


def _gap(leader: np.ndarray, received: np.ndarray, stamps: np.ndarray) -> int | None:
    """How far the stamps are behind the leader's that were received with them. None if that is unknown."""
    if not (len(received) > 2 and _ticks(leader[0]) and _ticks(received)):
        return None
    nearest = np.searchsorted(leader[0], received).clip(0, leader.shape[1] - 1)
    between = received - leader[0, nearest]
    gaps = (leader[1, nearest] + between - stamps)[np.abs(between) < np.abs(between).min() + SECOND]
    return int(np.sort(gaps)[len(gaps) // 2])


def _said(gap: int) -> str:
    seconds = abs(gap) / SECOND
    amount = f"{seconds / 86400:,.0f} days" if seconds > 2 * 86400 else f"{seconds:,.1f} s"
    return f"{amount} {'behind' if gap > 0 else 'ahead of'}"
