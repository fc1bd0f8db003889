"""The last check between a policy and the motors."""

import math

from srl_nav.params.schema import Params

STOP = (0.0, 0.0)
_CLOCK_SLACK = 0.1  # s by which a stamp may lie ahead of the guard's clock


class CommandGuard:
    """Holds the command in force. `now` is any steady clock, in seconds."""

    def __init__(self, params: Params) -> None:
        self._robot, self._timeout = params.robot, params.graph.command_timeout
        self.command = STOP
        self._expires = -math.inf
        self._issued = -math.inf

    def offer(self, speed: float, turn_rate: float, age: float, now: float) -> str:
        """Take a command that rests on sensor data `age` seconds old. Returns why not, or nothing."""
        if not math.isfinite(speed + turn_rate):
            self.command = STOP
            return "a command was not a finite number"
        if (speed, turn_rate) == STOP:  # stopping is safe however old the wish
            self.command = STOP
            return ""
        if not -_CLOCK_SLACK <= age <= self._timeout:
            return f"a command was stamped {age:.2f} s ago; the limit is {self._timeout} s"
        if now - age < self._issued - 0.02:
            return "a command arrived after a newer one"
        self.command = self._robot.within_limits(speed, turn_rate)
        self._issued, self._expires = now - age, now - max(age, 0.0) + self._timeout
        return ""

    def expire(self, now: float) -> bool:
        """Stop if the command has run out, and say whether that just happened."""
        expired = self.command != STOP and now > self._expires
        if expired:
            self.command = STOP
        return expired
