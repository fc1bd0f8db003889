"""An encoder and a Q-network with no map and no memory, as in the thesis."""

from collections.abc import Sequence

import numpy as np

from srl_nav.navigation.agent import Agent, Tracker
from srl_nav.params.schema import Params
from srl_nav.policy.q_policy import QPolicy
from srl_nav.representation.encoder import Encoder, Estimate, GroundTruth
from srl_nav.representation.thesis_encoder import ThesisEncoder
from srl_nav.sensing.observation import PLACEHOLDER, Observation
from srl_nav.storage.model import Model
from srl_nav.task.actions import NO_ACTION, action_commands
from srl_nav.task.decision import Decision


class StateAgent(Agent):
    def __init__(self, params: Params, rng: np.random.Generator) -> None:
        self.params, self.has_policy = params, True
        self.encoder: Encoder = (
            GroundTruth() if params.sees_true_pose else ThesisEncoder(params.representation, rng)
        )
        self.state_size = self.encoder.state_size
        self.policy = QPolicy(params, self.state_size, rng)
        self._commands = action_commands(params.task)

    @classmethod
    def blank(cls, params: Params) -> "StateAgent":
        """An agent that awaits `load`."""
        return cls(params, np.random.default_rng(0))

    def load(self, model: Model) -> "StateAgent":
        """Take the weights of a model of the same build. With an encoder alone, it can only encode."""
        with model.being_read():
            self.encoder.load(model.arrays)
            self.has_policy = model.has_policy
            if model.has_policy:
                self.policy.load(model.arrays)
        return self

    def to_model(self) -> Model:
        return Model(self.params, self.encoder.arrays() | self.policy.arrays())

    def new_tracker(self, previous: Tracker | None = None) -> Encoder:
        return self.encoder

    def new_pilot(self) -> "_Greedy":
        return _Greedy(self)

    def warm_up(self) -> None:
        self.decide([self.encoder.update(PLACEHOLDER)], [np.zeros(2)])

    def estimates(self, observations: Sequence[Observation]) -> list[Estimate]:
        states = self.encoder.states(Observation.stack(observations))
        return [self.encoder.estimate(*pair) for pair in zip(observations, states, strict=True)]

    def decide(self, estimates: Sequence[Estimate], goals: Sequence[np.ndarray]) -> list[Decision]:
        """For several episodes at once, as the networks are cheaper in batches."""
        q_values = self.policy.q_values(
            np.array([each.state for each in estimates]), np.array(goals, np.float32)
        )
        pairs = zip(estimates, q_values.argmax(axis=1).tolist(), strict=True)
        return [
            Decision.of_action(self._commands, NO_ACTION if estimate.trouble else best)
            for estimate, best in pairs
        ]


class _Greedy:
    def __init__(self, agent: StateAgent) -> None:
        self._agent, self._goal = agent, np.zeros(2)

    def go_to(self, x: float, y: float) -> None:
        self._goal = np.array([x, y])

    def step(self, observation: Observation, estimate: Estimate) -> Decision:
        return self._agent.decide([estimate], [self._goal])[0]
