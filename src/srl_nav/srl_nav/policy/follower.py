"""The classical controller: pure pursuit, within a dynamic window of the commands that keep clear."""

import math

import numpy as np
from numba import njit

from srl_nav.geometry.poses import compose
from srl_nav.params.schema import Params
from srl_nav.planning.path import Guidance
from srl_nav.safety.guard import STOP, Command

_TOP_TURN_RATE = 1.5  # rad/s; a lidar's sweep smears at more
_SETTLING = 0.45  # s in which an error of heading or place is made good
_BRAKING = 0.3  # s for which a command must stay clear beyond the next scan
_SHARES = np.array([(speed, turn) for speed in (1.0, 0.6, 0.3, 0.12) for turn in (0, -0.15, 0.15, -0.4, 0.4)])


class Follower:
    """`period` is the time for which a command will hold."""

    def __init__(self, params: Params) -> None:
        self._robot, self._latency = params.robot, params.navigation.latency
        self.radius = params.robot.radius + params.navigation.margin
        self.last = STOP

    def expected(self, pose: np.ndarray) -> np.ndarray:
        """Where the robot will be when the next command takes effect."""
        distance, turn = self.last[0] * self._latency, self.last[1] * self._latency
        return compose(pose, (distance * math.cos(turn / 2), distance * math.sin(turn / 2), turn))

    def follow(self, guidance: Guidance, scan: np.ndarray, period: float) -> Command:
        (x, y), settling = guidance.near.tolist(), max(period, _SETTLING)
        bearing, tight = math.atan2(y, x), guidance.room < 0.06
        if abs(bearing) > (0.3 if tight or period > _SETTLING else 0.7):
            return self.turn(bearing, period)
        speed = min(self._robot.max_speed * math.cos(bearing), max(math.hypot(x, y), 0.02) / settling)
        wish = np.array(self._robot.within_wheel_limit(speed, 1.3 * bearing / settling))
        options = np.column_stack([wish[0] * _SHARES[:, 0], wish[1] + _SHARES[:, 1]])
        options = np.array([self._robot.within_wheel_limit(*option) for option in options.tolist()])
        if not (safe := self.keeps_clear(options, guidance.obstacles, period)).any():
            return self.turn(bearing, period)
        return self.send(*options[safe.argmax()])

    def turn(self, angle: float, period: float) -> Command:
        return self.send(0.0, min(max(angle / max(period, 0.35), -_TOP_TURN_RATE), _TOP_TURN_RATE))

    def send(self, speed: float, turn_rate: float) -> Command:
        self.last = self._robot.within_wheel_limit(float(speed), float(turn_rate))
        return self.last

    def keeps_clear(self, commands: np.ndarray, obstacles: np.ndarray, period: float) -> np.ndarray:
        """For each (v, w), with the expected latency and with none."""
        hold = max(period + 0.1, min(period, 0.2) + _BRAKING)
        return _keeps_clear(commands, obstacles, self.radius, hold, self.last[1] * self._latency)


@njit(cache=True, fastmath=True)
def _keeps_clear(
    commands: np.ndarray, obstacles: np.ndarray, radius: float, hold: float, turned: float
) -> np.ndarray:
    """Moving away is always allowed."""
    squares = obstacles[:, 0] ** 2 + obstacles[:, 1] ** 2
    close = squares < (radius + np.abs(commands[:, 0]).max() * hold) ** 2
    obstacles, limits = obstacles[close], np.minimum(squares[close] - 1e-9, radius**2)
    safe = np.ones(len(commands), np.bool_)
    for row, (speed, turn_rate) in enumerate(commands):
        for heading in (0.0, -turned):
            x = y = 0.0
            for piece in range(6):
                angle = heading + turn_rate * hold * (piece + 0.5) / 6
                x, y = x + speed * hold / 6 * math.cos(angle), y + speed * hold / 6 * math.sin(angle)
                for index in range(len(obstacles)):
                    if (obstacles[index, 0] - x) ** 2 + (obstacles[index, 1] - y) ** 2 < limits[index]:
                        safe[row] = False
    return safe
