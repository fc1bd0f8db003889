"""An encoder and a policy that drive together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from srl_nav.errors import InputError
from srl_nav.localization.pose_encoder import PoseEncoder
from srl_nav.params.schema import Params
from srl_nav.policy.goal_policy import GoalPolicy
from srl_nav.policy.q_policy import QPolicy
from srl_nav.representation.encoder import Encoder, Estimate, GroundTruth, Tracker
from srl_nav.representation.thesis_encoder import ThesisEncoder
from srl_nav.sensing.observation import PLACEHOLDER, Observation
from srl_nav.storage.model import Model
from srl_nav.task.actions import NO_ACTION, action_commands, command_of, turn_on_the_spot


def build_encoder(params: Params, rng: np.random.Generator) -> Encoder:
    if params.sees_true_pose:
        return GroundTruth()
    if params.representation.method == "motion":
        return PoseEncoder(params, rng)
    return ThesisEncoder(params.representation, rng)


def build_policy(params: Params, state_size: int, rng: np.random.Generator) -> QPolicy:
    return (GoalPolicy if params.practises else QPolicy)(params, state_size, rng)


@dataclass
class Memory:
    """What an agent carries from step to step of one episode."""

    tracker: Tracker
    estimate: Estimate | None = None
    action: int | None = None


class Agent:
    def __init__(self, params: Params, rng: np.random.Generator) -> None:
        self.params = params
        self.encoder = build_encoder(params, rng)
        self.policy = build_policy(params, self.encoder.state_size, rng)
        self._commands = action_commands(params.task)
        self._memory: Memory | None = None
        self.has_policy = True

    @classmethod
    def blank(cls, params: Params) -> "Agent":
        """An agent that awaits `load`."""
        return cls(params, np.random.default_rng(0))

    @classmethod
    def from_model(cls, model: Model) -> "Agent":
        agent = cls.blank(model.params)
        agent.load(model)
        return agent

    def load(self, model: Model) -> None:
        """Take the weights of a model of the same build. With an encoder alone, it can only encode."""
        try:
            self.encoder.load(model.arrays)
            self.has_policy = model.has_policy
            if model.has_policy:
                self.policy.load(model.arrays)
        except (KeyError, ValueError, IndexError) as error:
            cause = " ".join(str(error).split())
            raise InputError(f"model {model.id}: its arrays do not fit its parameters: {cause}") from None

    def warm_up(self) -> None:
        """Run everything once, so that the first real step compiles nothing."""
        estimate = self.track(self.encoder.new_tracker(), PLACEHOLDER)
        if self.has_policy:
            self.decide([estimate], [np.zeros(2)], [None])

    def to_model(self) -> Model:
        return Model(self.params, self.encoder.arrays() | self.policy.arrays())

    def reset(self) -> None:
        """Forget where the robot was. Call it whenever the robot is put down somewhere."""
        self._memory = None

    def act(self, obs: Mapping[str, np.ndarray]) -> np.ndarray:
        """The greedy (v, w) for an observation of the Gymnasium environment."""
        if np.shape(obs.get("goal", ())) != (2,) or not np.isfinite(obs["goal"]).all():
            raise InputError("observation: goal: expected x and y")
        return self.command(self.greedy(Observation.from_dict(obs), obs["goal"]))

    def encode(self, obs: Mapping[str, np.ndarray]) -> np.ndarray:
        """The state of one observation on its own."""
        return self.encoder.states(Observation.stack([Observation.from_dict(obs)]))[0]

    @property
    def estimate(self) -> Estimate | None:
        """What the last action was based on, with the reason if the agent would not drive."""
        return self._memory.estimate if self._memory else None

    def command(self, action: int) -> np.ndarray:
        return command_of(self._commands, action)

    def greedy(self, observation: Observation, goal: np.ndarray) -> int:
        self._memory = self._memory or self.new_memory()
        return self.greedy_for_many([self._memory], [observation], [goal])[0]

    def track(self, tracker: Tracker, observation: Observation) -> Estimate:
        """The encoder's half of a step."""
        return tracker.update(observation, self.encoder.outputs(Observation.stack([observation]))[0])

    def new_memory(self) -> Memory:
        return Memory(self.encoder.new_tracker())

    def greedy_for_many(
        self, memories: Sequence[Memory], observations: Sequence[Observation], goals: Sequence[np.ndarray]
    ) -> list[int]:
        """One step of several episodes, with each network run once."""
        outputs = self.encoder.outputs(Observation.stack(observations))
        estimates = []
        for memory, observation, output in zip(memories, observations, outputs, strict=True):
            memory.estimate = memory.tracker.update(observation, output)
            estimates.append(memory.estimate)
        actions = self.decide(estimates, goals, [memory.action for memory in memories])
        for memory, action in zip(memories, actions, strict=True):
            memory.action = action
        return actions

    def decide(
        self, estimates: Sequence[Estimate], goals: Sequence[np.ndarray], previous: Sequence[int | None]
    ) -> list[int]:
        """The policy's half of a step. An agent that is unsure where it is turns to look around."""
        states, scans = np.array([e.state for e in estimates]), np.array([e.scan for e in estimates])
        q_values = self.policy.q_values(states, scans, np.array(goals, np.float32))
        actions = []
        for estimate, values, before in zip(estimates, q_values, previous, strict=True):
            if estimate.trouble:
                actions.append(NO_ACTION if estimate.blind else turn_on_the_spot(self._commands, 1))
            else:
                actions.append(self.policy.choose(values, before))
        return actions
