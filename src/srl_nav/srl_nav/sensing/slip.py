"""Notices wheels that turn while the scans show the robot standing."""

import math
from collections.abc import Sequence

import numpy as np

from srl_nav.geometry.poses import between, to_frame

SLIPPING = "the wheels turn but the robot does not move; it is stuck on something that the lidar cannot see"
SLIP_LIMIT = 3.0  # s after which a driver gives up
_DISTANCE, _TURN = 0.15, 0.5  # m and rad of wheel travel between two verdicts
_CHANGED, _NEIGHBOURS = 0.07, 0.2  # m, rad
_LONGEST = 3.0  # s that one verdict counts for


class SlipWatch:
    """In a bare corridor the scans fit standing and driving alike, which counts as neither."""

    def __init__(self) -> None:
        self.slipped_for = 0.0  # s
        self._anchor: tuple[float, np.ndarray, np.ndarray] | None = None

    def see(self, now: float, odom: Sequence[float] | np.ndarray, echoes: np.ndarray) -> float:
        if self._anchor:
            then, start, before = self._anchor
            motion = between(start, odom)
            distance = math.hypot(motion[0], motion[1])
            if distance < _DISTANCE and abs(motion[2]) < _TURN:
                return self.slipped_for
            standing, moving = _misfit(before, echoes), _misfit(to_frame(motion, before), echoes)
            if moving > 0.06 and standing < 0.3 * moving:
                self.slipped_for += min(now - then, _LONGEST)
            elif distance >= _DISTANCE / 2 and moving < standing:  # a robot that is stuck may still turn
                self.slipped_for = 0.0
        self._anchor = now, np.array(odom), echoes
        return self.slipped_for


def _misfit(expected: np.ndarray, seen: np.ndarray) -> float:
    """The share of the expected echoes whose range is another."""
    if len(seen) < 4:
        return 0.0
    bearings = np.arctan2(seen[:, 1], seen[:, 0])
    order = np.argsort(bearings)
    bearings, ranges = bearings[order], np.hypot(*seen[order].T)
    wanted, lengths = np.arctan2(expected[:, 1], expected[:, 0]), np.hypot(*expected.T)
    after = np.searchsorted(bearings, wanted).clip(1, len(seen) - 1)
    low, high = np.sort([ranges[after - 1], ranges[after]], axis=0)
    compared = np.abs(bearings[after] - wanted) + np.abs(wanted - bearings[after - 1]) < _NEIGHBOURS
    differs = np.maximum(low - lengths, lengths - high) > _CHANGED + 0.01 * lengths
    return np.count_nonzero(differs & compared) / max(np.count_nonzero(compared), 1)
