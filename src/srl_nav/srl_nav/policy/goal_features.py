"""What the default recipe's Q-network sees. None of it says where the robot is, so it serves any map."""

import numpy as np

from srl_nav.params.schema import Params
from srl_nav.sensing.scan import BEAMS

FEATURES = 9 + BEAMS


def goal_features(targets: np.ndarray, scans: np.ndarray) -> np.ndarray:
    """`targets` holds the goal and two points ahead on the path, in the robot's frame."""
    distances = np.hypot(targets[..., 0], targets[..., 1])
    directions = (1.5 * targets / (distances[..., None] + 0.05)).reshape(-1, 6)
    nearness = np.clip(0.6 / np.maximum(scans, 0.1) - 0.6, 0.0, 3.0)
    return np.concatenate([directions, 2 * np.exp(-2 * distances), nearness], axis=1, dtype=np.float32)


def feasible_commands(params: Params) -> np.ndarray:
    """The actions' (v, w), as the wheels can drive them."""
    pairs = zip(params.task.speeds, params.task.turn_rates, strict=True)
    return np.array([params.robot.within_wheel_limit(*pair) for pair in pairs])
