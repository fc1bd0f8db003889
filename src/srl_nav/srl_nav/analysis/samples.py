"""Held-out episodes of a trained agent, with everything that the analysis of its state needs."""

from typing import NamedTuple

import numpy as np

from srl_nav.geometry.poses import between
from srl_nav.navigation.agent import Agent
from srl_nav.policy.epsilon_greedy import EpsilonGreedy
from srl_nav.sensing.observation import Observation
from srl_nav.sim.env import NavigationEnv
from srl_nav.sim.world import World
from srl_nav.task.seeds import Purpose, episode_seed

_STEPS = 3000
_MIN_EPISODES = 10


class Sample(NamedTuple):
    """A row for each step's end."""

    observations: Observation
    states: np.ndarray  # of each observation on its own
    poses: np.ndarray  # true, in the home frame
    goals: np.ndarray  # in the home frame
    rewards: np.ndarray
    episodes: np.ndarray


def drive_held_out(agent: Agent, world: World) -> Sample:
    """It explores as in training, because greedy paths from one start would show a single line."""
    env, rng = NavigationEnv(world, agent.params), np.random.default_rng(0)
    rows: list[tuple] = []
    episode = 0
    while len(rows) < _STEPS or episode < _MIN_EPISODES:
        obs, info = env.reset(seed=episode_seed(Purpose.EVALUATION, 1, episode))
        explorer, seen = EpsilonGreedy(agent.params, rng), Observation.from_dict(obs)
        agent.reset()
        while "outcome" not in info:
            action = explorer.explore(seen.scan, seen.odom, can_exploit=True)
            action = agent.greedy(seen, obs["goal"]) if action is None else action
            obs, reward, _, _, info = env.step(agent.command(action))
            seen = Observation.from_dict(obs)
            rows.append((seen, between(world.home, info["pose"]), obs["goal"], reward, episode))
        episode += 1
    kept = rows[:: max(1, len(rows) // _STEPS)]
    observations = Observation.stack([row[0] for row in kept])
    columns = (np.array([row[column] for row in kept]) for column in range(1, 5))
    return Sample(observations, agent.encoder.states(observations), *columns)
