"""Wheel odometry, corrected by what the lidar shows of the same motion."""

import numpy as np

from srl_nav.geometry.poses import between, compose
from srl_nav.mapping.occupancy import OccupancyGrid

UNCALIBRATED = np.eye(2)


def calibrated(motion: np.ndarray, calibration: np.ndarray) -> np.ndarray:
    """A short motion, with its (distance, turn) multiplied by the 2x2 `calibration`."""
    forward, sideways, turn = _along_chord(motion)
    forward, turn = calibration @ (forward, turn)
    return compose((0.0, 0.0, turn / 2), (forward, sideways, turn / 2))


def fit_calibration(reported: np.ndarray, measured: np.ndarray) -> np.ndarray:
    """Least squares from odometry's short motions to the lidar's. It covers scale and unequal wheels."""
    inputs, outputs = (np.array(_along_chord(motions))[[0, 2]].T for motions in (reported, measured))
    ridge = 0.05 * np.eye(2)  # towards no correction, for a drive that never turned
    return np.linalg.solve(inputs.T @ inputs + ridge, inputs.T @ outputs + ridge).T


def _along_chord(motion: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    x, y, turn = motion[..., 0], motion[..., 1], motion[..., 2]
    cos, sin = np.cos(turn / 2), np.sin(turn / 2)
    return cos * x + sin * y, cos * y - sin * x, turn


class MatchedOdometry:
    """A pose that odometry carries forward and each scan pulls back onto the survey."""

    def __init__(self, pose: np.ndarray, odom: np.ndarray, calibration: np.ndarray = UNCALIBRATED) -> None:
        self.pose, self._odom, self.calibration = np.asarray(pose, float), odom, calibration
        self.fit = 1.0

    def advance(self, odom: np.ndarray, scan: np.ndarray, survey: OccupancyGrid) -> np.ndarray:
        motion = calibrated(between(self._odom, odom), self.calibration)
        distance, turn = np.hypot(*motion[:2]), abs(motion[2])
        position_sigma = 0.004 + 0.06 * distance
        sigma = np.array([position_sigma, position_sigma, 0.004 + 0.25 * distance + 0.06 * turn])
        self.pose, self.fit = survey.match(compose(self.pose, motion), scan, sigma, rounds=5)
        self._odom = odom
        return self.pose
