"""From a lidar's own scans to the robot's: turned by the mounting, and with the robot's own parts masked."""

import math
from collections.abc import Sequence

import numpy as np

from srl_nav.geometry.poses import wrap
from srl_nav.params.schema import RobotParams
from srl_nav.sensing.scan import MASKED, RawScan

_BINS = 180
_REACH, _SAME = 0.6, 0.035  # m
_DISTANCE, _TURN = 0.5, 1.5  # m or rad, through which a part of the robot keeps its place in the scan
_WIDEST, _JUMP = 10, 0.15  # bins, m
_MISSES, _MISSES_OF_A_PART = 2, 40  # scans


def in_robot_axes(scan: RawScan, robot: RobotParams) -> RawScan:
    sign = -1 if robot.lidar_upside_down else 1
    return scan._replace(
        angle_min=robot.lidar_yaw + sign * scan.angle_min, angle_increment=sign * scan.angle_increment
    )


def in_lidar_axes(scan: RawScan, robot: RobotParams) -> RawScan:
    if not (robot.lidar_yaw or robot.lidar_upside_down):
        return scan
    sign = -1 if robot.lidar_upside_down else 1
    return scan._replace(
        angle_min=sign * (scan.angle_min - robot.lidar_yaw), angle_increment=sign * scan.angle_increment
    )


class Lidar:
    """An echo is the robot's own if it lies in the body, or has come along wherever the robot went."""

    def __init__(self, robot: RobotParams) -> None:
        self.robot = robot
        # For each direction: a range, where the robot was when it first showed, and the scans without it.
        self._ranges, self._since, self._misses = (
            np.full(_BINS, np.inf),
            np.zeros((_BINS, 3)),
            np.zeros(_BINS),
        )
        self._is_part = np.zeros(_BINS, bool)

    def cleaned(self, scan: RawScan, odom: Sequence[float] | np.ndarray) -> RawScan:
        scan, robot = in_robot_axes(scan, self.robot), self.robot
        if not math.isfinite(scan.angle_min + scan.angle_increment):
            return scan
        beams = np.flatnonzero(scan.ranges >= max(scan.range_min, 1e-3))
        ranges, angles = np.minimum(scan.ranges[beams], 3 * _REACH), scan.angles[beams]
        bins = np.floor(angles * (_BINS / math.tau)).astype(int) % _BINS
        self._follow(bins, ranges, np.asarray(odom, float))
        x, y = robot.lidar_x + ranges * np.cos(angles), robot.lidar_y + ranges * np.sin(angles)
        inside = robot.outside_body(x, y) < 0
        self._ranges[bins[inside]], self._misses[bins[inside]], self._is_part[bins[inside]] = (
            ranges[inside],
            0,
            True,
        )
        if not self._is_part.any():
            return scan
        own = np.where(self._is_part, self._ranges, np.nan)[(bins + np.array([[-1], [0], [1]])) % _BINS]
        result = scan.ranges.copy()
        result[beams[inside | (np.abs(own - ranges) < _SAME).any(axis=0)]] = MASKED
        return scan._replace(ranges=result)

    def _follow(self, bins: np.ndarray, ranges: np.ndarray, odom: np.ndarray) -> None:
        nearest = np.full(_BINS, np.nan)
        np.fmin.at(nearest, bins, ranges)
        same = (np.abs(nearest - self._ranges) < _SAME) & (nearest < _REACH)
        stayed = same & (self._misses == 0)
        self._misses = np.where(same, 0, self._misses + ~np.isnan(nearest))
        dx, dy, turn = (odom - self._since).T
        moved = (np.hypot(dx, dy) > _DISTANCE) | (np.abs(wrap(turn)) > _TURN)
        kept = np.flatnonzero(stayed & moved)
        self._is_part[kept[_stands_out(nearest, kept)]] = True
        is_new = (self._misses > np.where(self._is_part, _MISSES_OF_A_PART, _MISSES)) & ~np.isnan(nearest)
        self._ranges[is_new], self._since[is_new], self._misses[is_new] = nearest[is_new], odom, 0
        self._is_part[is_new] = False


def _stands_out(ranges: np.ndarray, bins: np.ndarray) -> np.ndarray:
    """Whether the range jumps on both sides nearby, as it does not along a followed wall."""
    sides = ranges[(bins + np.outer((1, -1), np.arange(_WIDEST))[..., None]) % _BINS]
    jumps = sides[:, 1:] > np.fmax.accumulate(sides, axis=1)[:, :-1] + _JUMP
    return (jumps.any(axis=1) | np.isnan(sides[:, 2:]).all(axis=1)).all(axis=0)
