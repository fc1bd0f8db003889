"""Notices wheels that turn while the scans show the robot standing."""

import math
from collections.abc import Sequence

import numpy as np

from srl_nav.geometry.poses import between, to_frame
from srl_nav.sensing.rays import misfit

SLIPPING = "the wheels turn but the robot does not move; it is stuck on something that the lidar cannot see"
SLIP_LIMIT = 3.0  # s after which a driver gives up
_DISTANCE, _TURN = 0.15, 0.3  # m and rad of wheel travel between two verdicts
_SLOW = 1.5  # s after which slow wheels get a verdict too, if the scans allow one
_UNDECIDED = 2.5  # s
_PAUSE = 1.0  # s; wheels that stop for less are still being driven
_STILL = 0.01  # m/s and rad/s; a gyro drifts by less


class SlipWatch:
    """In a bare corridor the scans fit standing and driving alike, which counts as neither."""

    def __init__(self) -> None:
        self.slipped_for = 0.0  # s
        self._anchor: tuple[np.ndarray, np.ndarray] | None = None
        self._last, self._turned_for = (0.0, np.zeros(3)), 0.0  # s since the anchor
        self._turned_at = -math.inf

    def see(self, now: float, odom: Sequence[float] | np.ndarray, echoes: np.ndarray) -> float:
        (then, last), self._last = self._last, (now, np.array(odom))
        if self._anchor:
            start, before = self._anchor
            if np.abs(between(last, odom)).max() > _STILL * (now - then):
                self._turned_at = now
            self._turned_for += min(now - then, _PAUSE) * (now - self._turned_at < _PAUSE)
            motion = between(start, odom)
            distance = math.hypot(motion[0], motion[1])
            is_early = distance < _DISTANCE and abs(motion[2]) < _TURN
            if is_early and self._turned_for < _SLOW:
                return self.slipped_for
            standing, moving = misfit(before, echoes), misfit(to_frame(motion, before), echoes)
            if moving > 0.06 and standing < 0.3 * moving:
                self.slipped_for += min(self._turned_for, SLIP_LIMIT)  # one verdict alone is never enough
            elif not is_early and moving < standing:
                self.slipped_for *= distance < _DISTANCE / 2  # a robot that is stuck may still turn
            elif self._turned_for < _UNDECIDED and abs(motion[2]) < 3 * _TURN:  # more travel may settle it
                return self.slipped_for
        self._anchor, self._turned_for = (np.array(odom), echoes), 0.0
        return self.slipped_for
