"""What the training loop and the ROS learner node expect of a learner."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from srl_nav.experience.transition import Transition
from srl_nav.params.schema import Params
from srl_nav.training.agent import Agent
from srl_nav.training.model import Model

# Told what is being fitted and which share of it is done. It may raise to abandon the fit.
Progress = Callable[[str, float], None]


def no_progress(stage: str, share: float) -> None:
    pass


class Learner:
    def __init__(self, params: Params, progress: Progress) -> None:
        self.params, self.progress = params, progress
        self.rng = np.random.default_rng(params.training.seed)
        self.agent = Agent(params, self.rng)
        self.ready = False  # whether the agent is worth acting on
        self.steps = 0
        self.episodes = 0
        self.fits: list[dict[str, Any]] = []  # a row for each encoder update

    def observe(self, transition: Transition) -> None:
        """Take in one step, and do whatever training falls due."""
        raise NotImplementedError

    def finish(self) -> None:
        """Train on whatever has not been used yet."""

    def result(self) -> Model:
        """The model to save and score, which need not be the one that explores."""
        return self.agent.to_model()

    def experience(self) -> dict[str, np.ndarray]:
        """What would take robot time to gather again, for the run folder to keep."""
        return {}

    def restore(self, experience: Mapping[str, np.ndarray]) -> None:
        """The reverse of `experience`."""
