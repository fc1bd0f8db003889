"""What the training loop and the ROS learner node expect of a learner."""

from collections.abc import Callable
from typing import Any

import numpy as np

from srl_nav.experience.transition import Transition
from srl_nav.params.schema import Params
from srl_nav.sensing.observation import Observation
from srl_nav.storage.checkpoint import Arrays, packed, unpacked
from srl_nav.storage.model import Model
from srl_nav.task.decision import Decision

# Told what is being fitted and which share of it is done. It may raise to abandon the fit.
Progress = Callable[[str, float], None]


def no_progress(stage: str, share: float) -> None:
    pass


class Learner:
    saves_mid_episode = False  # whether a checkpoint may fall at any step, and a check follows each fit
    is_unsteady = False  # whether the best checked model is the result, and not the last
    can_repeat = False  # whether the steps so far can be driven again, exactly

    def __init__(self, params: Params, progress: Progress) -> None:
        self.params, self.progress = params, progress
        self.rng = np.random.default_rng(params.training.seed)
        self.ready = False  # whether the model is worth acting on
        self.has_enough = False  # whether it needs no more steps, whatever the limits
        self.steps = 0
        self.episodes = 0
        self.fits: list[dict[str, Any]] = []  # a row for each encoder update

    def start_from(self, model: Model) -> None:
        raise NotImplementedError

    def greedy(self, observation: Observation, goal: np.ndarray) -> Decision:
        """For a recipe whose driver asks."""
        raise NotImplementedError

    def record(self, transition: Transition) -> None:
        """Take in one step."""
        raise NotImplementedError

    def train(self, transition: Transition) -> None:
        """Do whatever training falls due after the step that was just recorded."""
        raise NotImplementedError

    def finish(self) -> None:
        """Train on whatever has not been used yet."""

    def model(self) -> Model | None:
        """The newest, if there is one."""
        raise NotImplementedError

    def result(self) -> Model | None:
        """The model to save and score, which need not be the one that explores."""
        return self.model()

    def experience(self) -> Arrays:
        """What would take robot time to gather again, for the run folder to keep."""
        return {}

    def state(self) -> Arrays:
        """What a checkpoint holds."""
        return {
            "facts": packed([self.steps, self.episodes, self.ready, self.fits, self.rng.bit_generator.state])
        }

    def restore(self, state: Arrays) -> None:
        """The reverse of `state`."""
        self.steps, self.episodes, self.ready, self.fits, self.rng.bit_generator.state = unpacked(
            state["facts"]
        )
