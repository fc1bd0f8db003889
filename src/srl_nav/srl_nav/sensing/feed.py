"""Observations from a program that hands over each scan with its odometry."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from srl_nav.errors import InputError
from srl_nav.geometry.poses import between
from srl_nav.params.schema import RobotParams
from srl_nav.sensing.image import NO_IMAGE
from srl_nav.sensing.observation import Observation
from srl_nav.sensing.ros_fields import raw_scan
from srl_nav.sensing.sensors import Sensors
from srl_nav.sensing.sweep import sweep_time


class Feed:
    def __init__(self, robot: RobotParams) -> None:
        self._sensors, self._sweep = Sensors(robot), robot.lidar_sweep
        self._origin: np.ndarray | None = None
        self._last: tuple[float, np.ndarray] | None = None

    def observe(
        self, stamp: float, scan: Any, odom: Sequence[float], image: np.ndarray | None
    ) -> Observation:
        if np.shape(odom) != (3,) or not math.isfinite(stamp + sum(odom)):
            raise InputError("expected a finite stamp, and odometry as a finite x, y and yaw")
        # An observation's odometry is float32, which a far origin would make coarse.
        self._origin = np.array(odom, float) if self._origin is None else self._origin
        raw, pose, swept_from = raw_scan(scan), between(self._origin, odom), None
        if self._last and 0 < (period := stamp - self._last[0]) < 1.0:
            sweep = sweep_time(raw, self._sweep, period)
            swept_from = (
                between(pose, self._last[1]) * -sweep / period if 0 < abs(sweep) < 2 * period else None
            )
        self._last = stamp, pose
        return self._sensors.observe(
            NO_IMAGE if image is None else np.asarray(image), raw, pose, swept_from, stamp
        )
