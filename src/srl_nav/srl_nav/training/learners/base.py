"""What the training loop and the ROS learner node expect of a learner."""

from collections.abc import Callable
from typing import Any

import numpy as np

from srl_nav.experience.transition import Transition
from srl_nav.navigation.agent import Agent
from srl_nav.params.schema import Params
from srl_nav.sensing.observation import Observation
from srl_nav.storage.checkpoint import Arrays, packed, prefixed, under, unpacked
from srl_nav.storage.model import Model
from srl_nav.training.transfer import transferred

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
        self.variables: list[Any] = []  # all that TensorFlow changes in training

    def start_from(self, model: Model) -> None:
        self.agent.load(transferred(model, self.params))

    def greedy(self, observation: Observation, goal: np.ndarray) -> int:
        return self.agent.greedy(observation, goal)

    def record(self, transition: Transition) -> None:
        """Take in one step."""
        raise NotImplementedError

    def train(self, transition: Transition) -> None:
        """Do whatever training falls due after the step that was just recorded."""
        raise NotImplementedError

    def finish(self) -> None:
        """Train on whatever has not been used yet."""

    def result(self) -> Model:
        """The model to save and score, which need not be the one that explores."""
        return self.agent.to_model()

    def experience(self) -> Arrays:
        """What would take robot time to gather again, for the run folder to keep."""
        return {}

    def state(self) -> Arrays:
        """What a checkpoint holds."""
        facts = [self.steps, self.episodes, self.ready, self.fits, self.rng.bit_generator.state]
        variables = {str(index): variable.numpy() for index, variable in enumerate(self.variables)}
        model = self.agent.to_model().arrays if self.ready else {}
        return {"facts": packed(facts)} | prefixed("variable", variables) | prefixed("model", model)

    def restore(self, state: Arrays) -> None:
        """The reverse of `state`."""
        facts = unpacked(state["facts"])
        self.steps, self.episodes, self.ready, self.fits, self.rng.bit_generator.state = facts
        if self.ready:
            self.agent.load(Model(self.params, under("model", state)))
        for index, variable in enumerate(self.variables):
            variable.assign(state[f"variable/{index}"])
