"""Notices wheels that turn while the scans show the robot standing."""

import math
from collections.abc import Sequence

import numpy as np

from srl_nav.geometry.poses import between, to_frame
from srl_nav.sensing.rays import misfit

SLIPPING = "the wheels turn but the robot does not move; it is stuck on something that the lidar cannot see"
SLIP_LIMIT = 3.0  # s after which a driver gives up
_DISTANCE, _TURN = 0.15, 0.5  # m and rad of wheel travel between two verdicts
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
            standing, moving = misfit(before, echoes), misfit(to_frame(motion, before), echoes)
            if moving > 0.06 and standing < 0.3 * moving:
                self.slipped_for += min(now - then, _LONGEST)
            elif distance >= _DISTANCE / 2 and moving < standing:  # a robot that is stuck may still turn
                self.slipped_for = 0.0
        self._anchor = now, np.array(odom), echoes
        return self.slipped_for
