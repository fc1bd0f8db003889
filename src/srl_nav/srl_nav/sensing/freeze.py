"""Notices a sensor that repeats one reading under new stamps."""

from collections.abc import Sequence

import numpy as np

from srl_nav.geometry.poses import between

LIDAR_MOVED = (0.03, 0.03, 0.05)  # m, m, rad
CAMERA_MOVED = (0.3, 0.3, 0.3)


class FreezeWatch:
    """A reading may stay the same while the robot stands, since a simulated sensor may have no noise.

    `odom` is where the reading first came.
    """

    def __init__(self, moved: tuple[float, float, float], noise: int = 0) -> None:
        """Images whose pixels all differ by no more than `noise` count as the same."""
        self._moved, self._noise, self._reading, self.odom = moved, noise, b"", np.zeros(3)
        self.is_repeat = self.is_frozen = False

    def see(self, reading: np.ndarray, odom: Sequence[float] | np.ndarray) -> bool:
        """Whether it has stayed the same while the wheels turned."""
        self.is_repeat = (content := reading.tobytes()) == self._reading
        if self._noise and len(content) == len(self._reading):
            change = reading.ravel() - np.frombuffer(self._reading, np.uint8).astype(np.int16)
            self.is_repeat = bool(np.abs(change).max() <= self._noise)
        if self.is_repeat:
            self.is_frozen |= bool((np.abs(between(self.odom, odom)) > self._moved).any())
        else:
            self._reading, self.odom, self.is_frozen = content, np.array(odom), False
        return self.is_frozen


def is_noisy(ranges: np.ndarray) -> bool:
    """Whether a scan is too rough to come twice."""
    ripples = np.abs(np.diff(ranges[np.isfinite(ranges) & (ranges > 0)], 3))
    return len(ripples) > 100 and bool(np.median(ripples) > 1e-3)
