"""The dynamic window: the commands that a controller may choose from at one scan, and which keep clear."""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from srl_nav.params.schema import Params

ACCELERATION, TURN_ACCELERATION = 2.5, 3.2  # stock Nav2's for a TurtleBot3
# Each is a share of the speed that the wheels allow, and an angle to aim beside the path.
ACTIONS = np.array(
    [(share, angle) for share in (1.0, 0.55, 0.2, 0.0) for angle in (0, -0.12, 0.12, -0.4, 0.4, -1.0, 1.0)]
)
STAND = int(np.flatnonzero(ACTIONS[:, 0] == 0)[0])  # and turn to the path
_TOP_TURN_RATE = 1.5  # rad/s; a lidar's sweep smears at more
_SETTLING = 0.4  # s in which an error of heading or place is made good
_BRAKING = 0.3  # s for which a command must stay clear beyond the next scan


class Build(NamedTuple):
    radius: float  # with the margin that the robot keeps
    wheel_speed: float
    turn_rate: float
    half_axle: float
    latency: float

    @classmethod
    def of(cls, params: Params) -> "Build":
        robot, half_axle = params.robot, params.robot.wheel_separation / 2
        speed = 0.99 * robot.max_speed
        turn_rate = min(_TOP_TURN_RATE, robot.max_turn_rate, speed / half_axle)
        return cls(
            robot.radius + params.navigation.margin, speed, turn_rate, half_axle, params.navigation.latency
        )


@njit(cache=True)
def lead(build: Build, last: tuple[float, float]) -> np.ndarray:
    """The motion that the robot will have made when the next command takes effect."""
    distance, turn = last[0] * build.latency, last[1] * build.latency
    return np.array([distance * math.cos(turn / 2), distance * math.sin(turn / 2), turn])


@njit(cache=True)
def steer(
    build: Build, last: tuple[float, float], aim: float, share: float, distance: float, period: float
) -> tuple[float, float]:
    """Turn through `aim` and drive on for `distance`, within the wheel limit and the accelerations."""
    settling = max(period, _SETTLING)
    wish = math.copysign(min(abs(aim) / settling, math.sqrt(1.25 * TURN_ACCELERATION * abs(aim))), aim)
    turn_rate = min(max(wish, -build.turn_rate, last[1] - TURN_ACCELERATION * period), build.turn_rate)
    turn_rate = min(turn_rate, last[1] + TURN_ACCELERATION * period)
    most = build.wheel_speed - abs(turn_rate) * build.half_axle
    speed = share * min(most, max(distance, 0.02) / settling)
    return min(max(speed, last[0] - ACCELERATION * period), last[0] + ACCELERATION * period, most), turn_rate


@njit(cache=True)
def window(
    build: Build, last: tuple[float, float], target: np.ndarray, obstacles: np.ndarray, period: float
) -> tuple[np.ndarray, np.ndarray]:
    """Each action's (v, w), and whether it keeps clear of where the echoes are now. Standing always may."""
    bearing, distance = math.atan2(target[1], target[0]), math.hypot(target[0], target[1])
    commands, allowed = np.empty_like(ACTIONS), np.ones(len(ACTIONS), np.bool_)
    hold = max(period + 0.1, min(period, 0.2) + _BRAKING)
    squares = obstacles[:, 0] ** 2 + obstacles[:, 1] ** 2
    close = squares < (build.radius + build.wheel_speed * hold) ** 2
    x, y = obstacles[:, 0][close], obstacles[:, 1][close]
    limits = np.minimum(squares[close] - 1e-9, build.radius**2)  # moving away is allowed
    for row in range(len(ACTIONS)):
        speed, turn_rate = steer(build, last, bearing + ACTIONS[row, 1], ACTIONS[row, 0], distance, period)
        commands[row, 0], commands[row, 1] = speed, turn_rate
        if ACTIONS[row, 0] and len(x):
            arc = speed * hold, turn_rate * hold
            # With the expected latency, and with none.
            allowed[row] = _is_clear(x, y, limits, 0.0, *arc) and _is_clear(
                x, y, limits, -last[1] * build.latency, *arc
            )
    return commands, allowed


@njit(cache=True, fastmath=True)
def _is_clear(
    xs: np.ndarray, ys: np.ndarray, limits: np.ndarray, heading: float, distance: float, turn: float
) -> bool:
    x = y = 0.0
    for piece in range(4):
        angle, touches = heading + turn * (piece + 0.5) / 4, False
        x, y = x + distance / 4 * math.cos(angle), y + distance / 4 * math.sin(angle)
        for index in range(len(xs)):
            touches |= (xs[index] - x) ** 2 + (ys[index] - y) ** 2 < limits[index]
        if touches:
            return False
    return True
