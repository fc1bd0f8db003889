"""Picks the learner and the way of exploring that a recipe calls for."""

import numpy as np

from srl_nav.params.schema import Params
from srl_nav.planning.exploration import CoverageExplorer
from srl_nav.policy.epsilon_greedy import EpsilonGreedy
from srl_nav.sensing.observation import PLACEHOLDER
from srl_nav.training.learners.alternating import AlternatingLearner
from srl_nav.training.learners.base import Learner, Progress
from srl_nav.training.learners.practising import PractisingLearner


def build_learner(params: Params, progress: Progress) -> Learner:
    return (PractisingLearner if params.practises else AlternatingLearner)(params, progress)


def warm_up_explorer(params: Params) -> None:
    explorer = build_explorer(params, 0)
    for _ in range(20):
        explorer.explore(PLACEHOLDER.scan, PLACEHOLDER.odom, can_exploit=False)


def build_explorer(params: Params, episode: int) -> CoverageExplorer | EpsilonGreedy:
    """One for each episode, seeded by its number, so that the graph and the CLI explore alike."""
    rng = np.random.default_rng([params.training.seed, episode, 1])
    return (CoverageExplorer if params.practises else EpsilonGreedy)(params, rng)
