"""An encoder and a Q-network with no map, as in the thesis."""

import math
from collections.abc import Sequence

import numpy as np

from srl_nav.navigation.agent import Agent, Tracker
from srl_nav.params.schema import Params
from srl_nav.policy.q_policy import QPolicy
from srl_nav.representation.encoder import Encoder, Estimate
from srl_nav.sensing.observation import PLACEHOLDER, Observation
from srl_nav.task.actions import NO_ACTION, action_commands
from srl_nav.task.decision import Decision


class StateTracker:
    """One episode's memory, which only a recurrent encoder uses."""

    def __init__(self, agent: "StateAgent") -> None:
        self._agent, self._stepped_at, task = agent, -math.inf, agent.params.task
        self._interval = 0.9 * task.step_interval * (task.action_mode == "timed")
        self.memory = np.zeros(agent.encoder.memory_size, np.float32)

    def update(self, observation: Observation) -> Estimate:
        """Between steps the memory stands, as the encoder learned it a step at a time."""
        memory, (estimate,) = self.memory, self._agent.estimates([observation], [self])
        if 0 <= observation.stamp - self._stepped_at < self._interval:
            self.memory = memory
        else:
            self._stepped_at = observation.stamp
        return estimate


class StateAgent(Agent):
    """With no `policy` it can only encode."""

    def __init__(self, params: Params, encoder: Encoder, policy: QPolicy | None) -> None:
        self.params, self.encoder, self.policy = params, encoder, policy
        self.state_size, self.has_policy = encoder.state_size, policy is not None
        self._commands = action_commands(params.task)

    def new_tracker(self, previous: Tracker | None = None) -> StateTracker:
        return StateTracker(self)

    def new_pilot(self) -> "_Greedy":
        return _Greedy(self)

    def warm_up_tracker(self) -> None:
        self.new_tracker().update(PLACEHOLDER)

    def warm_up_pilot(self) -> None:
        if self.policy:
            self.decide([Estimate(np.zeros(self.state_size, np.float32))], [np.zeros(2)])

    def estimates(
        self, observations: Sequence[Observation], trackers: Sequence[StateTracker]
    ) -> list[Estimate]:
        """A step of several episodes at once, as the networks are cheaper in batches."""
        before = np.array([each.memory for each in trackers])
        states, memories = self.encoder.advance(Observation.stack(observations), before)
        for tracker, memory in zip(trackers, memories, strict=True):
            tracker.memory = memory
        return [self.encoder.estimate(*pair) for pair in zip(observations, states, strict=True)]

    def decide(self, estimates: Sequence[Estimate], goals: Sequence[np.ndarray]) -> list[Decision]:
        assert self.policy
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
