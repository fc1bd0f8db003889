"""The last check between a policy and the motors."""

import math
from typing import NamedTuple

from srl_nav.errors import InputError
from srl_nav.params.schema import Params
from srl_nav.safety.surroundings import Surroundings
from srl_nav.sensing.scan import RawScan, is_blind, reduce_scan

Command = tuple[float, float]
STOP = (0.0, 0.0)
_CLOCK_SLACK = 0.3  # s; a lidar may stamp a scan with the start of its sweep
_CLOCK_JUMP = 2.0
_JOYSTICK_HOLD = 1.0  # s for which the joystick keeps the robot after its last message
_SLOWDOWNS = (1.0, 0.5, 0.25)


class Verdict(NamedTuple):
    command: Command
    reason: str = ""  # why it is not the command that was asked for


class CommandGuard:
    """`now` is any steady clock, and stamps are on the scans' clock. Both are in seconds.

    No other clock is read, so it does not matter what time the machines think it is.
    """

    def __init__(self, params: Params, watches: bool = True) -> None:
        """Without `watches` it ignores scans and stamps, for a simulator whose time stands still."""
        self._robot, self._limits, self._watches = params.robot, params.guard, watches
        self._max_age = params.graph.command_timeout
        self._surroundings = Surroundings(params)
        self._wish, self._wish_ends, self._wish_stamp = STOP, -math.inf, -math.inf
        self._joystick_at = self._scan_at = self._scan_stamp = -math.inf
        self._blind = False
        self._sent = STOP
        self.emergency = False

    def see(self, scan: RawScan, stamp: float, now: float) -> None:
        if 0 <= self._scan_stamp - stamp < _CLOCK_JUMP:  # a repeated or late scan shows nothing new
            return
        if stamp < self._scan_stamp:
            self._wish_stamp = -math.inf
        self._scan_at, self._scan_stamp = now, stamp
        try:
            self._blind = is_blind(reduce_scan(scan))
        except InputError:
            self._blind = True
        if not self._blind:
            self._surroundings.move(*self._sent, now)
            self._surroundings.see(scan)

    def offer(self, speed: float, turn_rate: float, stamp: float, now: float) -> str:
        """Take a command that rests on the scan of this stamp. Returns why not, or nothing."""
        if self.joystick_has_priority(now):
            return "the joystick has the robot"
        if not self._watches or not math.isfinite(speed + turn_rate) or (speed, turn_rate) == STOP:
            return self._wish_for(speed, turn_rate, now, math.inf)  # stopping is safe however old the wish
        if self._scan_stamp == -math.inf:
            return "no scan has come"
        age = self._scan_stamp - stamp + now - self._scan_at
        if not -_CLOCK_SLACK <= age <= self._max_age:
            return "a command was too old, or not stamped on the scans' clock"
        if stamp < self._wish_stamp:
            return "a command arrived after a newer one"
        self._wish_stamp = stamp
        return self._wish_for(speed, turn_rate, now, self._max_age - age)

    def offer_from_joystick(self, speed: float, turn_rate: float, now: float) -> str:
        self._joystick_at = now
        return self._wish_for(speed, turn_rate, now, math.inf)

    def joystick_has_priority(self, now: float) -> bool:
        return now - self._joystick_at < _JOYSTICK_HOLD

    def forget(self) -> None:
        self._wish = STOP

    def decide(self, now: float, fault: str = "") -> Verdict:
        """What the motors must get: a stop if the caller has a `fault`. Ask twenty times a second."""
        if self._watches:
            self._surroundings.move(*self._sent, now)
        verdict = self._verdict(now)
        if fault and verdict.command != STOP:
            verdict = Verdict(STOP, fault)
        self._sent = verdict.command
        return verdict

    def _wish_for(self, speed: float, turn_rate: float, now: float, lasts: float) -> str:
        finite = math.isfinite(speed) and math.isfinite(turn_rate)
        self._wish = self._robot.within_limits(speed, turn_rate) if finite else STOP
        self._wish_ends = now + min(lasts, self._limits.silence)
        return "" if finite else "a command was not a finite number"

    def _verdict(self, now: float) -> Verdict:
        if self.emergency or now > self._wish_ends:
            self.forget()
        if self.emergency:
            return Verdict(STOP, "the emergency stop is latched")
        if self._watches and now - self._scan_at > self._limits.scan_timeout:
            return Verdict(STOP, "the lidar is silent")
        if self._blind:
            return Verdict(STOP, "the lidar shows nothing")
        if self._wish == STOP or not self._watches:
            return Verdict(self._wish)
        speed, turn_rate = self._wish
        for command in (*((share * speed, share * turn_rate) for share in _SLOWDOWNS), (0.0, turn_rate)):
            if self._surroundings.allows(*command):
                return Verdict(command, "" if command == self._wish else "an obstacle is in the way")
        return Verdict(STOP, "an obstacle is in the way")
