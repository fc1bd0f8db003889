"""Turns a drive's drifting odometry into motion that holds over the whole drive."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from srl_nav.experience.drive import Drive
from srl_nav.experience.odometry import UNCALIBRATED, MatchedOdometry, fit_calibration
from srl_nav.experience.survey import Survey
from srl_nav.geometry import between

_CALIBRATION_ROWS = 500


class Track(NamedTuple):
    poses: np.ndarray  # of every row of the drive, in the home frame
    survey: Survey
    calibration: np.ndarray
    fit: np.ndarray  # the share of each scan's echoes that lay on what earlier scans had shown


def sharpen(
    drive: Drive, starts: Sequence[np.ndarray], lidar_x: float, progress: Callable[[float], None] = lambda share: None
) -> Track:
    """Calibrate the wheels on the first minutes, then follow each stretch from its pose in `starts`."""
    opening = Drive(drive.observations.take(slice(_CALIBRATION_ROWS)), drive.stretch[:_CALIBRATION_ROWS])
    calibration = _follow(opening, starts, lidar_x, UNCALIBRATED, lambda share: None).calibration
    return _follow(drive, starts, lidar_x, calibration, progress)


def _follow(
    drive: Drive, starts: Sequence[np.ndarray], lidar_x: float, calibration: np.ndarray, progress: Callable[[float], None]
) -> Track:
    _, scans, odoms, _ = drive.observations
    survey, poses, fit = Survey(lidar_x), np.zeros((len(scans), 3)), np.ones(len(scans))
    for rows, start in zip(drive.stretches(), starts, strict=False):
        odometry = MatchedOdometry(start, odoms[rows[0]], calibration)
        for row in rows:
            poses[row], fit[row] = odometry.advance(odoms[row], scans[row], survey), odometry.fit
            survey.add(poses[row], scans[row])
            if row % 200 == 0:
                progress(row / len(scans))
    steps = drive.steps()
    reported, measured = between(odoms[steps], odoms[steps + 1]), between(poses[steps], poses[steps + 1])
    return Track(poses, survey, fit_calibration(reported, measured), fit)
