"""What the default recipe's Q-network sees. None of it says where the robot is, so it serves any home."""

import math

import numpy as np
from numba import njit

from srl_nav.mapping.recent_scans import AGES, SECTORS, SIGHT
from srl_nav.planning.path import Guidance
from srl_nav.policy.window import ACTIONS, Build

_SECTORS = SECTORS // 2
_SCANS = (len(AGES) + 2) * _SECTORS
FEATURES = _SCANS + 16 + len(ACTIONS)  # the last say which actions are allowed


@njit(cache=True)
def features_of(
    build: Build,
    last: tuple[float, float],
    guidance: Guidance,
    ranges: np.ndarray,
    allowed: np.ndarray,
    period: float,
) -> np.ndarray:
    """The scan, how it differs from the earlier ones, what moves in it, the path, and the robot's speed."""
    features = np.zeros(FEATURES, np.float32)
    for sector in range(_SECTORS):
        now = SIGHT
        for row in range(len(ranges) - 2, -1, -1):  # the newest scan that has the direction
            length = min(ranges[row, 2 * sector], ranges[row, 2 * sector + 1])
            now = length if length < np.inf else now
        nearness = features[sector] = _nearness(now, build.radius)
        for row in range(1, len(ranges)):
            length = min(ranges[row, 2 * sector], ranges[row, 2 * sector + 1])
            if length < np.inf:
                value = _nearness(length, build.radius)
                features[row * _SECTORS + sector] = 2 * (
                    value if row == len(ranges) - 1 else nearness - value
                )
    rest = features[_SCANS:]
    for number, (x, y) in enumerate((guidance.near, guidance.far, guidance.goal)):
        distance = math.hypot(x, y)
        scale = 1.5 / (distance + 0.05) * (distance < 1.0)  # a far goal's direction does not matter
        rest[3 * number], rest[3 * number + 1] = scale * x, scale * y
        rest[3 * number + 2] = 2 * math.exp(-2 * distance)
    rest[9], rest[10] = 5 * min(guidance.room, 0.3), math.atan2(guidance.near[1], guidance.near[0])
    rest[11], rest[12], rest[13] = 2 * last[0] / build.wheel_speed, 2 * last[1], 5 * period
    rest[14], rest[15] = 4 * build.wheel_speed, 5 * build.half_axle
    rest[16:] = allowed
    return features


@njit(cache=True, inline="always")
def _nearness(length: float, radius: float) -> float:
    return 1.2 / (1 + 1.5 * max(min(length, SIGHT) - radius, -0.1)) - 1.2 / (1 + 1.5 * (SIGHT - radius))
