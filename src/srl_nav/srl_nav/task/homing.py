"""Drives back to the home pose along the way that the robot came, which is known to be clear."""

import math
from collections.abc import Sequence

import numpy as np

from srl_nav.geometry.poses import to_frame

_LOOK_AHEAD = 0.15  # m
_AT_HOME, _ALIGNED = 0.04, 0.05  # m, rad
# Gentle enough to stay steady with a third of a second between seeing and acting.
_SPEED, _TURN_RATE, _GAIN = 0.15, 0.7, 1.2


class Homing:
    def __init__(self, trail: Sequence[Sequence[float]]) -> None:
        """`trail` holds the positions that were passed, oldest first, in the home frame."""
        self._trail = np.array([(0.0, 0.0), *(point[:2] for point in trail)])
        self._in_place = False

    def command(self, pose: Sequence[float]) -> tuple[float, float] | None:
        """None once the robot is home."""
        near = np.flatnonzero(np.linalg.norm(self._trail - pose[:2], axis=1) < _LOOK_AHEAD)
        if len(near):  # the earliest, which cuts out loops
            self._trail = self._trail[: max(1, near[0])]
        self._in_place |= math.hypot(pose[0], pose[1]) < _AT_HOME
        if self._in_place:
            return None if abs(pose[2]) < _ALIGNED else (0.0, _turn_rate(-pose[2]))
        ahead, left = to_frame(pose, self._trail[-1]).tolist()
        bearing = math.atan2(left, ahead)
        return (min(_SPEED, ahead) if abs(bearing) < 0.3 else 0.0), _turn_rate(bearing)


def _turn_rate(error: float) -> float:
    return min(max(_GAIN * error, -_TURN_RATE), _TURN_RATE)
