"""Scores an agent: greedy, with no guard, on episodes that training never sees."""

import math
from collections.abc import Iterator, Sequence
from contextlib import closing

import numpy as np

from srl_nav.errors import InputError
from srl_nav.evaluation.rollout import SteppedEpisode, Trip, rollout
from srl_nav.evaluation.trial import Trial
from srl_nav.geometry.poses import between, from_frame, to_frame
from srl_nav.navigation.map_agent import MapAgent
from srl_nav.navigation.navigator import Navigator
from srl_nav.navigation.state_agent import StateAgent
from srl_nav.params.schema import Params, Placement
from srl_nav.safety.guard import STOP
from srl_nav.sim.env import NavigationEnv, SimulatorName, start_robot
from srl_nav.sim.world import World
from srl_nav.task.decision import Decision, Status

_SIDE_BY_SIDE = 50


def run_trips(
    agent: MapAgent, world: World, params: Params, seeds: Sequence[int], sim: SimulatorName
) -> Iterator[Trial]:
    """The agent is not told where it starts, unless that is home."""
    with closing(start_robot(world, params, sim, per_scan=True)) as robot:
        for seed in seeds:
            rng, navigator = np.random.default_rng(seed), agent.new_pilot()
            pose, goal = trip_ends(agent, world, params, rng, params.task.start)
            robot.reset(pose, rng)
            if params.task.start == "fixed":
                navigator.set_pose(*between(world.frame(params), pose))
            yield score_trip(navigator, Trip(robot, world, params, goal))


def trip_ends(
    agent: MapAgent,
    world: World,
    params: Params,
    rng: np.random.Generator,
    start: Placement | Sequence[float],
) -> tuple[tuple[float, ...], tuple[float, ...]]:
    """A start and a goal. What is left to chance is as far from keep-out zones as from any surface."""
    for _ in range(1000):
        ends = world.place(rng, start, params.task.goal, for_trip=True)
        drawn = [end[:2] for end, how in zip(ends, (start, params.task.goal), strict=True) if how == "random"]
        if not any(agent.costmap.zones.touched(to_frame(world.frame(params), end), 0.4) for end in drawn):
            return ends
    raise InputError("the keep-out zones leave no floor on which a trip could start and end")


def drive_trip(navigator: Navigator, trip: Trip) -> Iterator[Decision]:
    """Every goal lies on free floor, whatever the map says."""
    try:
        navigator.go_to(*trip.goal, anyway=True)
    except InputError as refusal:
        trip.step(decision := Decision(STOP, Status.GAVE_UP, f"the goal was refused: {refusal}"))
        yield decision
    for _, _, decision in rollout([trip], lambda _: [navigator.observe(trip.observation)]):
        yield decision


def score_trip(navigator: Navigator, trip: Trip) -> Trial:
    robot, set_off_at = trip.robot, trip.robot.travelled
    trial = Trial(trip.true_goal, [np.array(robot.pose)])
    for decision in drive_trip(navigator, trip):
        trial.poses.append(np.array(robot.pose))
        trial.states.append(navigator.estimate.state if navigator.estimate else np.zeros(4))
        trial.sure.append(navigator.pose is not None)
        trial.reason = decision.reason
    trial.outcome, (x, y, _) = trip.outcome, robot.pose
    trial.low_things = from_frame(trial.poses[-2], navigator.floor.things)
    if trial.outcome != "gave_up":
        where = f"{math.dist((x, y), trial.goal):.2f} m from the goal, at ({x:.2f}, {y:.2f}) in the world"
        trial.reason = f"{trial.reason}; in truth {where}" if trial.reason else where
    if trial.outcome == "success":
        trial.spl = _path_efficiency(trip.shortest_path, robot.travelled - set_off_at)
        trial.time_ratio = trip.rules.time / max(trip.rules.least_time, 1e-3)
    return trial


def run_episodes(
    agent: StateAgent, world: World, params: Params, seeds: Sequence[int], sim: SimulatorName
) -> Iterator[Trial]:
    """By the Gymnasium environment's rules, many side by side because the networks are cheaper in batches."""
    envs = [
        NavigationEnv(world, params, sim=sim)
        for _ in range(min(len(seeds), _SIDE_BY_SIDE) if sim == "builtin" else 1)
    ]
    trials: dict[SteppedEpisode, Trial] = {}

    def decide(running: list[SteppedEpisode]) -> list[Decision]:
        estimates = agent.estimates(
            [each.observation for each in running], [trackers[each] for each in running]
        )
        for episode, estimate in zip(running, estimates, strict=True):
            trials[episode].states.append(estimate.state)
            trials[episode].reason = estimate.trouble
        return agent.decide(estimates, [episode.goal for episode in running])

    with closing(envs[0]):
        for first in range(0, len(seeds), len(envs)):
            episodes = [SteppedEpisode(env, seed) for env, seed in zip(envs, seeds[first:], strict=False)]
            trials = {episode: Trial(episode.true_goal, [episode.pose]) for episode in episodes}
            trackers = {episode: agent.new_tracker() for episode in episodes}
            for episode, _, _ in rollout(episodes, decide):
                trial = trials[episode]
                trial.poses.append(episode.pose)
                trial.outcome = episode.outcome
                if episode.outcome == "success":
                    shortest = world.free_space.shortest_path(trial.poses[0].tolist(), trial.goal.tolist())
                    trial.spl = _path_efficiency(
                        shortest - params.task.goal_radius, episode.env.simulator.travelled
                    )
            yield from trials.values()


def _path_efficiency(shortest: float, driven: float) -> float:
    return 1.0 if driven <= shortest or math.isclose(driven, 0) else max(shortest, 0.0) / driven
