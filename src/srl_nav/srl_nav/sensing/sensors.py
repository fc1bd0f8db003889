"""Observations from a real robot's readings, which may be frozen, and come from a lidar mounted any way."""

from collections.abc import Sequence

import numpy as np

from srl_nav.params.schema import RobotParams
from srl_nav.sensing.freeze import CAMERA_MOVED, LIDAR_MOVED, FreezeWatch
from srl_nav.sensing.image import NO_IMAGE
from srl_nav.sensing.lidar import Lidar
from srl_nav.sensing.observation import FloorViews, Observation, observe
from srl_nav.sensing.scan import MASKED, RawScan

_LONGEST_SWEEP = 0.5, 0.2, 1.0  # m, m, rad


class Sensors:
    """A frozen sensor shows nothing."""

    def __init__(self, robot: RobotParams) -> None:
        self._lidar, self._scans, self._images = (
            Lidar(robot),
            FreezeWatch(LIDAR_MOVED),
            FreezeWatch(CAMERA_MOVED),
        )
        self._floor = FloorViews()
        self.fault = ""  # of the last observation

    def mount(self, robot: RobotParams) -> None:
        if robot != self._lidar.robot:
            self._lidar = Lidar(robot)

    def observe(
        self,
        rgb: np.ndarray,
        scan: RawScan,
        odom: Sequence[float] | np.ndarray,
        swept_from: np.ndarray | None,
        stamp: float,
        image_odom: Sequence[float] | None = None,
    ) -> Observation:
        """`image_odom` is the odometry when the image was taken, if that was at another moment."""
        self.fault = ""
        if swept_from is not None and (np.abs(swept_from) > _LONGEST_SWEEP).any():  # the odometry was reset
            swept_from = None
        if rgb is not NO_IMAGE and self._images.see(rgb, image_odom or odom):
            rgb, self.fault = NO_IMAGE, "the camera is frozen, and counts as dark"
        if self._lidar.robot.camera_upside_down and rgb.ndim == 3:
            rgb = rgb[::-1, ::-1].copy()
        if self._scans.see(scan.ranges, odom):
            scan, self.fault = scan._replace(ranges=np.full(len(scan.ranges), MASKED)), "the lidar is frozen"
        seen = observe(rgb, self._lidar.cleaned(scan, odom), odom, swept_from, self._lidar.robot, stamp)
        return seen._replace(floor=self._floor.of(rgb, self._images.odom, stamp))
