"""A trained model, ready to drive: what the nodes, the scoring and the Gymnasium loop ask of any recipe."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Protocol

import numpy as np

from srl_nav.errors import InputError
from srl_nav.params.schema import Params
from srl_nav.representation.encoder import Estimate
from srl_nav.sensing.observation import Observation
from srl_nav.task.decision import Decision


class Tracker(Protocol):
    """The encoder node's half of driving."""

    def update(self, observation: Observation) -> Estimate: ...


class Pilot(Protocol):
    """The policy node's half."""

    def go_to(self, x: float, y: float) -> None: ...

    def step(self, observation: Observation, estimate: Estimate) -> Decision: ...


class Agent(ABC):
    params: Params
    state_size: int
    has_policy: bool
    estimate: Estimate | None = None  # what the last action was based on
    _halves: tuple[Tracker, Pilot] | None = None

    @abstractmethod
    def new_tracker(self, previous: Tracker | None = None) -> Tracker:
        """For a new episode or, given `previous`, to take over from another model in the middle of one."""

    @abstractmethod
    def new_pilot(self) -> Pilot: ...

    def warm_up(self) -> None:
        """Run everything once, so that the first real step compiles nothing."""
        self.warm_up_tracker()
        self.warm_up_pilot()

    @abstractmethod
    def warm_up_tracker(self) -> None: ...

    @abstractmethod
    def warm_up_pilot(self) -> None: ...

    def reset(self) -> None:
        """Forget where the robot was. Call it whenever the robot is put down somewhere."""
        self._halves = self.estimate = None

    def act(self, obs: Mapping[str, np.ndarray]) -> np.ndarray:
        """The greedy (v, w) for an observation of the Gymnasium environment."""
        if np.shape(obs.get("goal", ())) != (2,) or not np.isfinite(obs["goal"]).all():
            raise InputError("observation: goal: expected x and y")
        if self._halves is None:
            self._halves, self._steps, self._goal = (self.new_tracker(), self.new_pilot()), 0, np.zeros(0)
        (tracker, pilot), self._steps = self._halves, self._steps + 1
        observation = Observation.from_dict(obs)._replace(stamp=self._steps * self.params.task.step_interval)
        self.estimate = tracker.update(observation)
        if not np.array_equal(obs["goal"], self._goal):
            try:
                pilot.go_to(*obs["goal"])
            except InputError as refusal:
                self.estimate = self.estimate._replace(trouble=str(refusal))
                return np.zeros(2, np.float32)
            self._goal = np.array(obs["goal"])
        return np.array(pilot.step(observation, self.estimate).command, np.float32)

    def encode(self, obs: Mapping[str, np.ndarray]) -> np.ndarray:
        """The state of one observation on its own."""
        return self.new_tracker().update(Observation.from_dict(obs)).state
