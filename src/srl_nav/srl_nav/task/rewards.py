"""The thesis's step penalties, as functions of the true pose."""

import math
from collections.abc import Sequence


def goal_distance(pose: Sequence[float], goal: Sequence[float]) -> float:
    return math.hypot(goal[0] - pose[0], goal[1] - pose[1])


def distance_reward(pose: Sequence[float], goal: Sequence[float], scale: float) -> float:
    return 1 - math.exp(min(scale * goal_distance(pose, goal), 20.0))  # capped to stay finite


def bearing_reward(pose: Sequence[float], goal: Sequence[float], scale: float) -> float:
    error = math.remainder(math.atan2(goal[1] - pose[1], goal[0] - pose[0]) - pose[2], math.tau)
    return 1 - math.exp(scale * abs(error))
