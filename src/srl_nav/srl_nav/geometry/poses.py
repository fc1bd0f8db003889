"""Planar poses (x, y, yaw) and points (x, y). Every function broadcasts over leading axes."""

import math

import numpy as np
from numpy.typing import ArrayLike

NEAR_POSITION, NEAR_HEADING = 0.35, 0.35


def wrap(angle: ArrayLike) -> np.ndarray:
    """The same angle in [-pi, pi)."""
    return (np.asarray(angle) + np.pi) % (2 * np.pi) - np.pi


def from_frame(frame: ArrayLike, points: ArrayLike) -> np.ndarray:
    """Points given relative to the pose `frame`, expressed where that pose is given."""
    frame, points = np.asarray(frame, float), np.asarray(points, float)
    cos, sin = np.cos(frame[..., 2]), np.sin(frame[..., 2])
    x, y = points[..., 0], points[..., 1]
    return np.stack([frame[..., 0] + cos * x - sin * y, frame[..., 1] + sin * x + cos * y], axis=-1)


def to_frame(frame: ArrayLike, points: ArrayLike) -> np.ndarray:
    """Points as seen from the pose `frame`."""
    frame, points = np.asarray(frame, float), np.asarray(points, float)
    cos, sin = np.cos(frame[..., 2]), np.sin(frame[..., 2])
    x, y = points[..., 0] - frame[..., 0], points[..., 1] - frame[..., 1]
    return np.stack([cos * x + sin * y, cos * y - sin * x], axis=-1)


def compose(pose: ArrayLike, motion: ArrayLike) -> np.ndarray:
    """The pose reached by making `motion` from `pose`."""
    pose, motion = np.asarray(pose, float), np.asarray(motion, float)
    if pose.ndim == motion.ndim == 1:  # every scan takes several, and this way is ten times quicker
        return _compose_one(*pose.tolist(), *motion.tolist())
    return np.concatenate([from_frame(pose, motion), wrap(pose[..., 2:] + motion[..., 2:])], axis=-1)


def between(first: ArrayLike, second: ArrayLike) -> np.ndarray:
    """The motion that carries `first` to `second`."""
    first, second = np.asarray(first, float), np.asarray(second, float)
    if first.ndim == second.ndim == 1:
        (x, y, yaw), (to_x, to_y, to_yaw) = first.tolist(), second.tolist()
        return _compose_one(0.0, 0.0, -yaw, to_x - x, to_y - y, to_yaw)
    return np.concatenate([to_frame(first, second), wrap(second[..., 2:] - first[..., 2:])], axis=-1)


def _compose_one(x: float, y: float, yaw: float, dx: float, dy: float, turn: float) -> np.ndarray:
    cos, sin = math.cos(yaw), math.sin(yaw)
    return np.array(
        [x + cos * dx - sin * dy, y + sin * dx + cos * dy, (yaw + turn + math.pi) % math.tau - math.pi]
    )


def arc(distance: ArrayLike, turn: ArrayLike) -> np.ndarray:
    """The motion along a circular arc of this length and change of heading."""
    distance, turn = np.broadcast_arrays(np.asarray(distance, float), np.asarray(turn, float))
    chord = distance * np.sinc(turn / (2 * np.pi))
    return np.stack([chord * np.cos(turn / 2), chord * np.sin(turn / 2), turn], axis=-1)


def pose_to_state(pose: ArrayLike) -> np.ndarray:
    """(x, y, cos, sin), which has no jump at a half turn."""
    pose = np.asarray(pose)
    yaw = pose[..., 2:]
    return np.concatenate([pose[..., :2], np.cos(yaw), np.sin(yaw)], axis=-1).astype(np.float32)


def state_to_pose(state: ArrayLike) -> np.ndarray:
    state = np.asarray(state, float)
    return np.concatenate([state[..., :2], np.arctan2(state[..., 3:4], state[..., 2:3])], axis=-1)


def are_near(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Whether matching a scan would lead from the one pose to the other."""
    gap = between(first, second)
    return (np.hypot(gap[..., 0], gap[..., 1]) < NEAR_POSITION) & (np.abs(gap[..., 2]) < NEAR_HEADING)
