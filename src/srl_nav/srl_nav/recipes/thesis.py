"""The thesis's method and its baselines: a state with no map, and a double DQN that learns at every step."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from srl_nav.bags.bag import Bag
from srl_nav.bags.topics import TopicChoice
from srl_nav.bags.transitions import read_transitions
from srl_nav.dense import forward, layers_of
from srl_nav.errors import InputError
from srl_nav.evaluation.trial import Trial
from srl_nav.evaluation.trials import run_episodes
from srl_nav.experience.transition import Transition
from srl_nav.navigation.agent import Agent
from srl_nav.navigation.state_agent import StateAgent
from srl_nav.navigation.swap import compare_states
from srl_nav.params.schema import Params
from srl_nav.policy.epsilon_greedy import EpsilonGreedy
from srl_nav.policy.q_policy import QPolicy, q_inputs
from srl_nav.representation.encoder import Encoder, GroundTruth
from srl_nav.representation.thesis_encoder import StoredEncoder
from srl_nav.sensing.observation import Observation
from srl_nav.sim.env import SimulatorName
from srl_nav.sim.world import World
from srl_nav.storage.model import Model
from srl_nav.task.decision import Decision
from srl_nav.training.learners.base import Learner, Progress
from srl_nav.training.recipe import Recipe


class Thesis(Recipe):
    def agent(self, model: Model, spare: Agent | None = None) -> StateAgent:
        """TensorFlow is imported only to fit, and for an encoder that is recurrent or a plug-in."""
        params, settings = model.params, model.params.representation
        encoder: Encoder = GroundTruth() if params.sees_true_pose else StoredEncoder(settings)
        if not params.sees_true_pose and settings.method != "pca" and settings.network != "thesis":
            from srl_nav.representation.thesis_network import KerasEncoder

            # Building it takes a hundred times longer than refilling it.
            is_same = isinstance(spare, StateAgent) and spare.params == params
            encoder = spare.encoder if is_same else KerasEncoder(settings, np.random.default_rng(0))  # type: ignore[union-attr]
        with model.being_read():
            encoder.load(model.arrays)
            if not model.has_policy:
                return StateAgent(params, encoder, None)
            q_of = partial(forward, layers_of(model.arrays, "q"))
            q_of(np.zeros(q_inputs(params, encoder.state_size))).reshape(
                len(params.task.speeds)
            )  # it must fit
        return StateAgent(params, encoder, QPolicy(params, q_of))

    def learner(self, progress: Progress) -> Learner:
        from srl_nav.training.learners.alternating import AlternatingLearner

        return AlternatingLearner(self.params, progress)

    def driver(self, start: Model | None = None) -> "_Dithering":
        return _Dithering(self.params)

    def read(self, bags: Sequence[Bag], choice: TopicChoice, progress: Progress) -> list[Transition]:
        if (method := self.params.representation.method) != "priors":
            raise InputError(f"representation.method: bags serve motion, classical and priors, not {method}")
        return [step.without_truth() for step in read_transitions(bags, choice.transition, print)]

    def fit_encoder(
        self, recorded: list[Transition], like: Model | None, progress: Progress
    ) -> tuple[Model, str]:
        from srl_nav.training import transition_fitting

        return transition_fitting.fit_encoder(recorded, self.params, like, progress)

    def fit_policy(self, recorded: list[Transition], encoder: Model, progress: Progress) -> tuple[Model, str]:
        from srl_nav.training import transition_fitting

        return transition_fitting.fit_policy(recorded, encoder, self.params, progress)

    def _trials(
        self, agent: StateAgent, world: World, seeds: list[int], sim: SimulatorName
    ) -> Iterator[Trial]:
        return run_episodes(agent, world, self.params, seeds, sim)

    def _compare(self, old: Agent, new: Agent, recent: Sequence[Observation]) -> str:
        return compare_states(old, new, recent)


class _Dithering:
    def __init__(self, params: Params) -> None:
        self._params = params

    def begin(self, episode: int, at_home: bool) -> None:
        """Seeded by the episode's number, so that the graph and the CLI explore alike."""
        self._chance = EpsilonGreedy(
            self._params, np.random.default_rng([self._params.training.seed, episode, 1])
        )

    def step(self, observation: Observation, greedy: Callable[[], Decision] | None) -> Decision:
        return self._chance.decide(observation.scan, greedy)
