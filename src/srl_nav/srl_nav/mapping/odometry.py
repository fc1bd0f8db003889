"""Wheel odometry: its calibration against the lidar, and its error."""

import math

import numpy as np

UNCALIBRATED = np.eye(2)


def calibrated(motion: np.ndarray, calibration: np.ndarray) -> np.ndarray:
    """A short motion, with its (distance, turn) multiplied by the 2x2 `calibration`."""
    forward, sideways, turn = _along_chord(motion)
    forward, turn = calibration @ (forward, turn)
    cos, sin = math.cos(turn / 2), math.sin(turn / 2)
    return np.array([cos * forward - sin * sideways, sin * forward + cos * sideways, turn])


def fit_calibration(reported: np.ndarray, measured: np.ndarray) -> np.ndarray:
    """Least squares from odometry's short motions to the lidar's. It covers scale and unequal wheels."""
    inputs, outputs = (np.array(_along_chord(motions))[[0, 2]].T for motions in (reported, measured))
    ridge = 0.05 * np.eye(2)  # towards no correction, for a drive that never turned
    return np.linalg.solve(inputs.T @ inputs + ridge, inputs.T @ outputs + ridge).T


def mounting_error(reported: np.ndarray, measured: np.ndarray) -> tuple[float, float]:
    """By how much the lidar is turned, and lies further ahead than said. Either makes it seem to slide."""
    (forward, sideways, turn), seen = _along_chord(reported), _along_chord(measured)
    inputs = np.column_stack([forward, turn])
    slide, ahead = np.linalg.solve(inputs.T @ inputs + 0.5 * np.eye(2), inputs.T @ (seen[1] - sideways))
    return -math.atan2(slide, (forward @ seen[0] + 0.5) / (forward @ forward + 0.5)), float(ahead)


def _along_chord(motion: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    x, y, turn = motion[..., 0], motion[..., 1], motion[..., 2]
    cos, sin = np.cos(turn / 2), np.sin(turn / 2)
    return cos * x + sin * y, cos * y - sin * x, turn


def motion_covariance(motion: np.ndarray) -> np.ndarray:
    """How far off the wheels may be about a short motion."""
    distance, turn = math.hypot(motion[0], motion[1]), abs(motion[2])
    position = 0.004 + 0.06 * distance + 0.01 * turn
    return np.diag([position**2, position**2, (0.004 + 0.25 * distance + 0.06 * turn) ** 2])
