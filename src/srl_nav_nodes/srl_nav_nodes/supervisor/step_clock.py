"""Opens and closes steps for a mission, and names the model that serves each. It sends no message itself."""

from collections import deque
from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple

from srl_nav.experience.open_step import OpenStep
from srl_nav.sensing.synchroniser import SECOND, is_late
from srl_nav_nodes.supervisor.mission import Mission, Moment, Phase
from srl_nav_nodes.supervisor.readiness import Readiness

REPEAT = 0.1  # s between repeats of the step
_ANSWER_LIMIT = 2.0  # s that lockstep waits for a restarted node's answer before closing a step without it


class ClockState(Enum):
    IDLE = auto()
    STEPPING = auto()
    PAUSED = auto()  # an open step is kept, but the policy is told to stand


class _Open(NamedTuple):
    step: OpenStep
    start: Moment
    episode: int


class StepClock:
    def __init__(
        self,
        mission: Mission,
        readiness: Readiness,
        interval: float | None,
        announce: Callable[[], None],
        clock: Callable[[], float],
    ) -> None:
        """With no `interval` it is in lockstep. It calls `announce` to have the present step published."""
        self._mission, self._readiness, self._interval = mission, readiness, interval
        self._announce, self._clock = announce, clock
        self._moments: deque[Moment] = deque(maxlen=2)
        self._open: _Open | None = None
        self._announced_at, self.model_id = -float("inf"), ""

    @property
    def state(self) -> ClockState:
        if self._readiness.pause():
            return ClockState.PAUSED
        return ClockState.STEPPING if self._open else ClockState.IDLE

    @property
    def step(self) -> OpenStep | None:
        return self._open.step if self._open else None

    @property
    def newest(self) -> Moment | None:
        return self._moments[-1] if self._moments else None

    def add(self, moment: Moment) -> None:
        self.end_if_interrupted()
        newest = self.newest.stamp if self.newest else None
        if moment.stamp != newest and not is_late(moment.stamp, newest):
            if newest is not None and moment.stamp < newest:
                self._mission.cancel("the robot's clock jumped back")
                self._moments.clear()
            self._moments.append(moment)
            self._readiness.hear_sensors()
        self.advance()

    def advance(self) -> None:
        self.end_if_interrupted()
        mission, newest, was_open = self._mission, self.newest, self._open is not None
        if self._open and mission.phase is Phase.RUNNING and mission.episode == self._open.episode:
            if not (newest and self._is_over(self._open.step, newest)):
                return
            mission.close_step(self._open.step, self._open.start, newest)
        self._open, self.model_id = None, self._ready_model() or self.model_id
        if self.state is ClockState.IDLE and (start := mission.wants_step(newest, self.model_id)):
            self._open = _Open(OpenStep(mission.steps, start.stamp), start, mission.episode)
        if self._open or (was_open and self._interval):
            self._send()

    def tick(self) -> None:
        self.advance()
        if not self.is_held(self.model_id):  # a node was restarted in mid-step
            self.model_id = self._ready_model() or self.model_id
        if self._clock() - self._announced_at > REPEAT or self.state is ClockState.PAUSED:
            self._send()

    def stop(self, reason: str) -> None:
        self._mission.cancel(reason)
        self._open = None
        self._send()

    def end_if_interrupted(self) -> None:
        if not self._mission.needs_consent or self._mission.phase is Phase.WAITING:
            self._readiness.expect_no_echo()
        elif cause := self._readiness.interruption():
            self._mission.cancel(str(cause))

    def is_held(self, model_id: str) -> bool:
        return all(model_id in self._readiness.peers[name].models for name in ("encoder", "policy"))

    def _is_over(self, step: OpenStep, newest: Moment) -> bool:
        if newest.stamp <= step.stamp:
            return False
        if self._interval is None:
            return step.is_answered or self._clock() - self._readiness.sensed_at > _ANSWER_LIMIT
        # End at the scan nearest to the step interval: the next is due a scan period from now.
        period = newest.stamp - self._moments[0].stamp
        due = newest.stamp + period / 2 - step.stamp >= self._interval * SECOND
        return due or bool(newest.truth and newest.truth.crashed)

    def _ready_model(self) -> str:
        """The newest model, if the encoder and the policy both hold it."""
        encoders, policies = (self._readiness.peers[name].models for name in ("encoder", "policy"))
        return encoders[-1] if encoders and encoders[-1:] == policies[-1:] else ""

    def _send(self) -> None:
        self._announced_at = self._clock()
        self._announce()
