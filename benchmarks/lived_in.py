"""The default recipe and `classical` in homes that have changed, among people, and through tight places.

Usage: python benchmarks/lived_in.py MAPS FOLDER SUITE... See suites.py. MAPS also holds barn.npz, and the
changed flats and rooms.
"""

import math
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from homes import figures
from lived_in_worlds import RADIUS, barn_world, gap_world, rearranged_home
from suites import GENERATED, PUBLIC, ROBOT, measure_all, trained, world_named

from srl_nav.evaluation.rollout import Trip
from srl_nav.evaluation.trials import score_trip
from srl_nav.geometry.poses import between
from srl_nav.params.loading import load_params
from srl_nav.recipes import agent_of
from srl_nav.recipes.navigators import unmapped_navigator
from srl_nav.sim.simulator import Simulator
from srl_nav.sim.world import World, load_world
from srl_nav.task.seeds import Purpose, episode_seed

SUITES = {
    "blocked": ("flat_door_shut", "flat_hall_box", "flat_person", "obstacle_two_more", "obstacle_table"),
    "rearranged": GENERATED,
    "three_people": GENERATED,
    "eight_people": GENERATED,
    "known_pose": PUBLIC,
    "gaps": tuple(f"gap_{seed}" for seed in range(10)),
    "barn": tuple(f"{first}-{first + 49}" for first in range(0, 300, 50)),
}
PEOPLE = {"rearranged": 0, "three_people": 3, "eight_people": 8}
TRIPS = {
    "blocked": 100,
    "gaps": 100,
    "rearranged": 50,
    "three_people": 50,
    "eight_people": 30,
    "known_pose": 30,
}


class Recorder(Simulator):
    """Keeps each command, and the distance to the nearest person when it was given."""

    def reset(self, *placement: Any) -> None:
        super().reset(*placement)
        self.log: list[tuple[float, float, float]] = []

    def drive(self, speed: float, turn_rate: float, duration: float) -> None:
        apart = np.hypot(self.people["x"] - self.pose[0], self.people["y"] - self.pose[1])
        self.log.append((speed, turn_rate, apart.min(initial=np.inf)))
        super().drive(speed, turn_rate, duration)


def ends(suite: str, world: World, number: int) -> tuple[np.random.Generator, tuple, tuple]:
    rng = np.random.default_rng(episode_seed(Purpose.EVALUATION, 0, number))
    while True:
        pose, goal = world.place(rng, "random", "random", for_trip=True)
        if suite != "gaps" or (pose[0] * goal[0] < 0 and min(abs(pose[0]), abs(goal[0])) > 0.7):
            return rng, pose, (*goal, rng.uniform(-math.pi, math.pi)) if suite == "gaps" else goal


def trips(suite: str, agent: Any, world: World, count: int) -> dict[str, Any]:
    robot, trials, logs, counts = Recorder(world, agent.params), [], [], Counter()
    for number in range(count):
        (rng, pose, goal), navigator = ends(suite, world, number), agent.new_pilot()
        robot.reset(pose, rng)
        if suite == "known_pose":
            navigator.set_pose(*between(world.home, pose))
        trip = Trip(robot, world, agent.params, goal)
        trials.append(score_trip(navigator, trip))
        logs.append(np.array(robot.log))
        error = between((*goal, robot.pose[2])[:3], robot.pose)
        counts["on_goal"] += (
            trip.outcome == "success" and math.hypot(*error[:2]) <= 0.05 and abs(error[2]) <= 0.1
        )
        counts["off_the_map"] += bool(agent.costmap.refusal(trip.goal[:2]))
        counts.update({name: getattr(navigator.controller, name, 0) for name in ("own_choices", "choices")})
    shares = {name: round(counts[name] / count, 3) for name in ("on_goal", "off_the_map")}
    by_network = round(counts["own_choices"] / max(counts["choices"], 1), 3)
    failures = [
        f"{number}: {each.outcome}: {each.reason}"
        for number, each in enumerate(trials)
        if each.outcome != "success"
    ]
    period = agent.params.sim.scan_period
    row = {key: value for key, value in figures(trials, world, period).items() if key != "found_s"}
    return row | shares | motion(logs, period) | {"by_network": by_network, "failures": failures}


def motion(logs: list[np.ndarray], period: float) -> dict[str, Any]:
    """A swerve is a change from turning one way to the other, at over 0.2 rad/s each."""
    speed, turn_rate, apart = np.concatenate(logs).T
    changes = np.concatenate([np.abs(np.diff(log[:-1, :2], axis=0)) for log in logs]).max(axis=0) / period
    swerves = np.count_nonzero(np.diff(np.sign(turn_rate[np.abs(turn_rate) > 0.2])))
    near = {"speed_near_people": round(speed[apart < 0.8].mean(), 3)} if (apart < 0.8).any() else {}
    return {
        "top_accelerations": changes.round(2).tolist(),
        "swerves_a_metre": round(swerves / (speed.sum() * period), 2),
        "speed": round(speed[apart >= 0.8].mean(), 3),
        **near,
    }


def barn_trips(recipe: str, numbers: range) -> Iterator[tuple[str, float]]:
    """By BARN's rules: within 1 m of the goal in 100 s."""
    barn, params = dict(np.load(Path(sys.argv[1], "barn.npz"))), load_params(recipe, overrides=ROBOT)
    for number in numbers:
        world, navigator = barn_world(barn, number), unmapped_navigator(params)
        robot = Simulator(world, params)
        robot.reset(world.home, np.random.default_rng(episode_seed(Purpose.EVALUATION, 0, number)))
        navigator.go_to(*between(world.home, (*barn["goal"], 0))[:2])
        while not (robot.crashed or navigator.status.is_final or robot.time > 100):
            robot.drive(*navigator.observe(robot.observe()).command, params.sim.scan_period)
            if math.dist(robot.pose[:2], barn["goal"]) < 1:
                yield "success", robot.time
                break
        else:
            yield (
                "crash" if robot.crashed else f"{navigator.status} in {number}: {navigator.reason}",
                math.nan,
            )


def measure(suite: str, name: str, recipe: str) -> dict[str, Any]:
    if suite == "barn":
        first, last = map(int, name.split("-"))
        outcomes, times = zip(*barn_trips(recipe, range(first, last + 1)), strict=True)
        return {"outcomes": Counter(outcomes), "median_s": round(float(np.nanmedian(times)), 1)}
    if suite == "gaps":
        world = gap_world(int(name[4:]))
        run = trained(recipe, name, world)
    elif suite == "blocked":
        world, run = (
            load_world(Path(sys.argv[1], f"{name}.yaml"), RADIUS),
            trained(recipe, name.split("_")[0]),
        )
    else:
        run = trained(recipe, name)
        world = rearranged_home(int(name[5:]), PEOPLE[suite]) if suite in PEOPLE else world_named(name)
    return trips(suite, agent_of(run.load_model()), world, TRIPS[suite])


if __name__ == "__main__":
    measure_all(SUITES, measure)
