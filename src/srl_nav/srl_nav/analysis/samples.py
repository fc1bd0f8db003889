"""Held-out episodes of a trained agent, with everything that the analysis of its state needs."""

from functools import partial
from typing import NamedTuple

import numpy as np

from srl_nav.evaluation.rollout import SteppedEpisode, rollout
from srl_nav.evaluation.trial import Trial
from srl_nav.geometry.poses import between
from srl_nav.navigation.state_agent import StateAgent
from srl_nav.policy.epsilon_greedy import EpsilonGreedy
from srl_nav.sensing.observation import Observation
from srl_nav.sim.env import NavigationEnv
from srl_nav.sim.world import World
from srl_nav.task.decision import Decision
from srl_nav.task.seeds import Purpose, episode_seed

_STEPS = 3000
_MIN_EPISODES = 10


class Sample(NamedTuple):
    """A row for each step's end."""

    observations: Observation
    states: np.ndarray
    poses: np.ndarray  # true, in the home frame
    goals: np.ndarray  # in the home frame
    rewards: np.ndarray
    episodes: np.ndarray


def drive_held_out(agent: StateAgent, world: World) -> Sample:
    """It explores as in training, because greedy paths from one start would show a single line."""
    env, rng = NavigationEnv(world, agent.params), np.random.default_rng(0)
    rows: list[tuple] = []

    def decide(running: list[SteppedEpisode]) -> list[Decision]:
        greedy = partial(agent.decide, estimates, [running[0].goal])
        return [
            chance.decide(running[0].observation.scan, (lambda: greedy()[0]) if agent.has_policy else None)
        ]

    number = 0
    while len(rows) < _STEPS or number < _MIN_EPISODES:
        chance, tracker = EpsilonGreedy(agent.params, rng), [agent.new_tracker()]
        episode = SteppedEpisode(env, episode_seed(Purpose.EVALUATION, 1, number))
        estimates = agent.estimates([episode.observation], tracker)
        for step, _, _ in rollout([episode], decide):
            estimates, pose = agent.estimates([step.observation], tracker), between(world.home, step.pose)
            rows.append((step.observation, estimates[0].state, pose, step.goal, step.reward, number))
        number += 1
    observations, *columns = zip(*rows[:: max(1, len(rows) // _STEPS)], strict=True)
    return Sample(Observation.stack(observations), *map(np.array, columns))


def along_trips(
    trials: list[Trial], frame: tuple[float, float, float]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A localizer's states, sure or not, with the true pose in the map's frame and the trip of each."""
    states, poses = (
        np.concatenate([each.states for each in trials]),
        np.concatenate([each.poses[:-1] for each in trials]),
    )
    trips, some = (
        np.repeat(np.arange(len(trials)), [len(each.states) for each in trials]),
        slice(None, None, 1 + len(states) // _STEPS),
    )
    return states[some], between(frame, poses[some]), trips[some]
