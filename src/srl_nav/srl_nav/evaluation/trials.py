"""Scores an agent: greedy, with no guard, on episodes that training never sees."""

import math
from contextlib import closing

from srl_nav.evaluation.trial import Trial
from srl_nav.navigation.agent import Agent
from srl_nav.params.schema import Params
from srl_nav.sensing.observation import Observation
from srl_nav.sim.env import NavigationEnv, SimulatorName
from srl_nav.sim.world import World
from srl_nav.task.seeds import Purpose, episode_seed

_SIDE_BY_SIDE = 50


def run_trials(
    agent: Agent,
    world: World,
    params: Params,
    episodes: int,
    seed: int = 0,
    purpose: Purpose = Purpose.EVALUATION,
    sim: SimulatorName = "builtin",
) -> list[Trial]:
    """Run episodes of `params`' task, many side by side because the networks are cheaper in batches."""
    count = min(episodes, _SIDE_BY_SIDE) if sim == "builtin" else 1
    envs = [NavigationEnv(world, params, sim=sim) for _ in range(count)]
    seeds = [episode_seed(purpose, seed, episode) for episode in range(episodes)]
    groups = [seeds[first : first + len(envs)] for first in range(0, episodes, len(envs))]
    with closing(envs[0]):
        return [trial for group in groups for trial in _run_group(agent, envs, group)]


def _run_group(agent: Agent, envs: list[NavigationEnv], seeds: list[int]) -> list[Trial]:
    starts = [env.reset(seed=seed) for env, seed in zip(envs, seeds, strict=False)]
    latest = [obs for obs, _ in starts]
    trials = [Trial(info["goal"], [info["pose"]]) for _, info in starts]
    memories = [agent.new_memory() for _ in seeds]
    while running := [index for index, trial in enumerate(trials) if not trial.outcome]:
        actions = agent.greedy_for_many(
            [memories[index] for index in running],
            [Observation.from_dict(latest[index]) for index in running],
            [latest[index]["goal"] for index in running],
        )
        for index, action in zip(running, actions, strict=True):
            trial, estimate = trials[index], memories[index].estimate
            assert estimate is not None
            latest[index], _, _, _, info = envs[index].step(agent.command(action))
            trial.states.append(estimate.state)
            trial.trouble = estimate.trouble
            trial.poses.append(info["pose"])
            trial.outcome = info.get("outcome", "")
            if trial.outcome == "success":
                trial.spl = _path_efficiency(envs[index], trial)
    return trials


def _path_efficiency(env: NavigationEnv, trial: Trial) -> float:
    """The shortest path to the edge of the goal's circle, over the path driven."""
    shortest = env.world.free_space.shortest_path(trial.poses[0].tolist(), trial.goal.tolist())
    shortest -= env.params.task.goal_radius
    driven = env.simulator.travelled
    return 1.0 if driven <= shortest or math.isclose(driven, 0) else max(shortest, 0.0) / driven
