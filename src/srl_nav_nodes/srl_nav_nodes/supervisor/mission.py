"""What the supervisor's step clock is used for."""

from abc import ABC, abstractmethod
from enum import Enum, auto
from typing import NamedTuple

import numpy as np
from srl_nav_interfaces.msg import GroundTruth, Observation

from srl_nav.errors import InputError
from srl_nav.experience.open_step import OpenStep


class Phase(Enum):
    WAITING = auto()  # for a goal, a start or the learner, or for good; the robot stands
    PLACING = auto()  # an episode will open once the robot is in place
    RUNNING = auto()  # an episode is open; the clock drops its step when that ends
    HOMING = auto()  # the supervisor itself drives the robot home


class Moment(NamedTuple):
    stamp: int
    observation: Observation | None = None  # goals do without, which saves a copy across the link
    truth: GroundTruth | None = None


class Mission(ABC):
    """A request that it refuses raises an `InputError` with the reason."""

    needs_truth = False
    needs_consent = True  # whether a break in real time ends it, so that moving again takes a new request

    def __init__(self) -> None:
        self.phase = Phase.WAITING
        self.steps = self.episode = self.placed_at = 0
        self.goal = np.zeros(2)
        self.heading: float | None = None

    def start(self, newest: Moment) -> None:
        raise InputError("this graph needs no start")

    def on_restart(self, node: str) -> None:
        if self.needs_consent and node != "learner":
            self.cancel(f"{node} was restarted")

    @abstractmethod
    def wants_step(self, newest: Moment | None, model_id: str) -> Moment | None:
        """The moment at which the next step begins, if there is to be one now."""

    @abstractmethod
    def close_step(self, step: OpenStep, start: Moment, end: Moment) -> None: ...

    @abstractmethod
    def cancel(self, reason: str) -> None: ...
