"""Held-out episodes of a trained agent, with everything that the analysis of its state needs."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from srl_nav.evaluation.rollout import SteppedEpisode, rollout
from srl_nav.evaluation.trial import Trial
from srl_nav.geometry.poses import between
from srl_nav.policy.epsilon_greedy import EpsilonGreedy
from srl_nav.sensing.observation import Observation
from srl_nav.sim.env import NavigationEnv
from srl_nav.sim.world import World
from srl_nav.task.decision import Decision
from srl_nav.task.seeds import Purpose, episode_seed

if TYPE_CHECKING:
    from srl_nav.navigation.state_agent import StateAgent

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


def drive_held_out(agent: "StateAgent", world: World) -> Sample:
    """It explores as in training, because greedy paths from one start would show a single line."""
    env, rng = NavigationEnv(world, agent.params), np.random.default_rng(0)
    rows: list[tuple] = []

    def decide(running: list[SteppedEpisode]) -> list[Decision]:
        seen, goal = running[0].observation, running[0].goal
        return [chance.decide(seen.scan, lambda: agent.decide(agent.estimates([seen]), [goal])[0])]

    number = 0
    while len(rows) < _STEPS or number < _MIN_EPISODES:
        chance = EpsilonGreedy(agent.params, rng)
        for step, _, _ in rollout([SteppedEpisode(env, episode_seed(Purpose.EVALUATION, 1, number))], decide):
            rows.append((step.observation, between(world.home, step.pose), step.goal, step.reward, number))
        number += 1
    kept = rows[:: max(1, len(rows) // _STEPS)]
    observations = Observation.stack([row[0] for row in kept])
    columns = (np.array([row[column] for row in kept]) for column in range(1, 5))
    return Sample(observations, agent.encoder.states(observations), *columns)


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
