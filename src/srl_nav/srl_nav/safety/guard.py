"""The last check between a policy and the motors."""

import math
from typing import NamedTuple

import numpy as np

from srl_nav.errors import InputError
from srl_nav.params.schema import Params, RobotParams
from srl_nav.safety.reckoning import Reckoning
from srl_nav.safety.surroundings import Surroundings
from srl_nav.sensing.freeze import LIDAR_MOVED, FreezeWatch, is_noisy
from srl_nav.sensing.lidar import Lidar
from srl_nav.sensing.scan import RawScan, is_blind, reduce_scan
from srl_nav.sensing.slip import SLIP_LIMIT, SLIPPING, SlipWatch

Command = tuple[float, float]
STOP = (0.0, 0.0)
_CLOCK_SLACK = 0.3  # s; a lidar may stamp a scan with the start of its sweep
_CLOCK_JUMP = 2.0
_JOYSTICK_HOLD = 1.0  # s for which the joystick keeps the robot after its last message
_SLOWDOWNS = (1.0, 0.5, 0.25)
_SWEEP_TIME = 0.2  # s, for a lidar that does not say, or says a tenth of the truth as an LDS-01 does
_DRIFT, _LATEST = 0.001, 0.8  # s by which the scans' clock may fall behind ours with each scan, and in all
_STUCK_AFTER, _LET_GO = SLIP_LIMIT + 2.0, 1.0  # s; for drivers that do not give up by themselves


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
        self._surroundings, self._reckoning, self._lidar = (
            Surroundings(params),
            Reckoning(),
            Lidar(params.robot),
        )
        self._freeze, self._slip = FreezeWatch(LIDAR_MOVED), SlipWatch()
        # The wheels are behind the commands by up to this long, and so go on for as long after a stop.
        self._lag = params.guard.delay + params.robot.max_speed / (2 * params.guard.braking)
        self._wish, self._wish_ends, self._wish_stamp = STOP, -math.inf, -math.inf
        self._joystick_at = self._scan_at = self._scan_stamp = self._news_at = self._pushed_at = -math.inf
        self._clock_offset = math.inf
        self._blind = False
        self._sent = STOP
        self.emergency = False

    @property
    def is_stuck(self) -> bool:
        """Whether the wheels have spun for too long. It lasts until whoever commands them lets go."""
        return self._slip.slipped_for > _STUCK_AFTER

    def mount(self, robot: RobotParams) -> None:
        """Take the lidar's mounting from here, and not from the parameters."""
        if robot != self._lidar.robot:
            self._lidar = Lidar(robot)

    def see(self, scan: RawScan, stamp: float, now: float, age: float = 0.0) -> None:
        """`age` is how old the stamp is known to be. One slower than the others shows by itself."""
        if 0 <= self._scan_stamp - stamp < _CLOCK_JUMP:  # a repeated or late scan shows nothing new
            return
        if stamp < self._scan_stamp:
            self._wish_stamp, self._clock_offset = -math.inf, math.inf
        self._scan_at, self._scan_stamp = now, stamp
        self._clock_offset = min(max(self._clock_offset + _DRIFT, now - stamp - _LATEST), now - stamp)
        lateness = now - stamp - self._clock_offset
        self._reckoning.move(*self._sent, now)
        sweep = scan.duration if scan.duration > _SWEEP_TIME / 4 else _SWEEP_TIME
        oldest = now - max(age, lateness) - sweep - self._lag
        poses = self._reckoning.at(np.linspace(oldest, now, 5))
        if self._freeze.see(scan.ranges, poses[0]) or (self._freeze.is_repeat and is_noisy(scan.ranges)):
            return
        self._news_at, scan = now, self._lidar.cleaned(scan, poses[2])
        try:
            self._blind = is_blind(reduce_scan(scan))
        except InputError:
            self._blind = True
        if not self._blind:
            self._surroundings.see(scan, self._lidar.robot, poses)
            self._slip.see(now, poses[2], self._surroundings.echoes)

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
            self._reckoning.move(*self._sent, now)
        verdict = self._verdict(now)
        if fault and verdict.command != STOP:
            verdict = Verdict(STOP, fault)
        self._sent = verdict.command
        return verdict

    def _wish_for(self, speed: float, turn_rate: float, now: float, lasts: float) -> str:
        finite = math.isfinite(speed) and math.isfinite(turn_rate)
        self._wish = self._robot.as_guarded(speed, turn_rate) if finite else STOP
        self._wish_ends = now + min(lasts, self._limits.silence)
        return "" if finite else "a command was not a finite number"

    def _verdict(self, now: float) -> Verdict:
        if self.emergency or now > self._wish_ends:
            self.forget()
        if self.emergency:
            return Verdict(STOP, "the emergency stop is latched")
        if self._watches and now - self._scan_at > self._limits.scan_timeout:
            return Verdict(STOP, "the lidar is silent")
        if self._watches and now - self._news_at > self._limits.scan_timeout:
            return Verdict(STOP, "the lidar is frozen")
        if self._blind:
            return Verdict(STOP, "the lidar shows nothing")
        if self._wish != STOP:
            self._pushed_at = now
        elif now - self._pushed_at > _LET_GO and self.is_stuck:
            self._slip = SlipWatch()
        if self.is_stuck:
            return Verdict(STOP, SLIPPING)
        if self._wish == STOP or not self._watches:
            return Verdict(self._wish)
        (speed, turn_rate), reason = self._wish, ""
        for command in (*((share * speed, share * turn_rate) for share in _SLOWDOWNS), (0.0, turn_rate)):
            if not (objection := self._surroundings.objection(self._reckoning.pose, *command)):
                return Verdict(command, reason)
            reason = reason or objection
        return Verdict(STOP, reason)
