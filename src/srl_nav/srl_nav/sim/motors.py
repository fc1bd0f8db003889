"""From commands to wheel speeds, with the servos' limit, a delay and a limit on acceleration."""

from collections import deque
from collections.abc import Iterator

Command = tuple[float, float]
_RAMP_PIECE = 0.02  # s


class Motors:
    def __init__(self, half_axle: float, limit: float, delay: float, acceleration: float) -> None:
        self._limit, self._wheels = limit + 1e-6, (0.0, 0.0)
        self._half_axle, self._delay, self._acceleration = half_axle, delay, acceleration
        self._on_the_way: deque[tuple[float, Command]] = deque()  # with the time at which each arrives
        self._target = self._velocity = (0.0, 0.0)
        self._now = 0.0

    def follow(self, command: Command, duration: float) -> Iterator[tuple[Command, float]]:
        """Stretches of constant velocity, and their lengths, that fill `duration`."""
        command = self._accepted(command)
        if not (self._delay or self._acceleration):
            yield command, duration
            return
        self._on_the_way.append((self._now + self._delay, command))
        end = self._now + duration
        while self._now < end - 1e-9:
            while self._on_the_way and self._on_the_way[0][0] < self._now + 1e-9:
                self._target = self._on_the_way.popleft()[1]
            length = (min(end, self._on_the_way[0][0]) if self._on_the_way else end) - self._now
            if self._acceleration and self._velocity != self._target:
                length = min(length, _RAMP_PIECE)
            self._velocity = self._towards_target(length)
            self._now += length
            yield self._velocity, length

    def _accepted(self, command: Command) -> Command:
        """A servo that is asked for more than its limit keeps its last speed."""
        asked = command[0] - command[1] * self._half_axle, command[0] + command[1] * self._half_axle
        if max(abs(asked[0]), abs(asked[1])) <= self._limit:
            self._wheels = asked
            return command
        left, right = (
            new if abs(new) <= self._limit else old for new, old in zip(asked, self._wheels, strict=True)
        )
        self._wheels = left, right
        return (left + right) / 2, (right - left) / (2 * self._half_axle)

    def _towards_target(self, length: float) -> Command:
        (speed, turn_rate), (goal_speed, goal_turn_rate) = self._velocity, self._target
        faster_wheel = abs(goal_speed - speed) + abs(goal_turn_rate - turn_rate) * self._half_axle
        if not self._acceleration or faster_wheel <= self._acceleration * length:
            return self._target
        share = self._acceleration * length / faster_wheel
        return speed + share * (goal_speed - speed), turn_rate + share * (goal_turn_rate - turn_rate)
