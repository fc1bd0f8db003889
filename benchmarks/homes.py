"""The default recipe and `classical` in other people's homes, on a robot with a real lidar's faults.

Usage: python benchmarks/homes.py MAPS FOLDER SUITE... See suites.py.
"""

from collections import Counter
from typing import Any

import numpy as np
from changed_worlds import CHANGES
from suites import HOMES, measure_all, trained, world_named

from srl_nav.evaluation.rollout import Trip
from srl_nav.evaluation.trial import Trial, summarise
from srl_nav.evaluation.trials import drive_trip, score_trip
from srl_nav.geometry.poses import to_frame
from srl_nav.params.loading import override
from srl_nav.recipes import agent_of
from srl_nav.sim.simulator import Simulator
from srl_nav.sim.world import World
from srl_nav.storage.run_folder import Run
from srl_nav.task.seeds import Purpose, episode_seed

SUITES = {
    "homes": (*HOMES, "nav2_depot"),
    "look_alikes": ("small", "large", "offices"),
    "changes": tuple(CHANGES),
    "kidnapping": HOMES,
}
TRIPS, KIDNAPPINGS = 20, 10


def exploring(run: Run, agent: Any, world: World) -> dict[str, Any]:
    poses, floor = (
        run.load_arrays("poses")["pose"],
        world.trip_space.grid.centre(np.argwhere(world.trip_space.reachable)),
    )
    return {
        "floor_m2": round(len(floor) * world.trip_space.grid.cell**2),
        "covered": round(float(agent.map.known[agent.map.grid.index(to_frame(world.home, floor))].mean()), 4),
        "explored_m": round(float(np.linalg.norm(np.diff(poses[:, :2], axis=0), axis=1).sum())),
        "explored_minutes": round(run.manifest["steps"] / 100, 1),
        "exploring_crashes": sum(row["outcome"] == "crash" for row in run.read_table("episodes")),
        "cpu_seconds": run.manifest["cpu_seconds"],
    }


def figures(trials: list[Trial], world: World, period: float) -> dict[str, Any]:
    """`found_s` has the time to the first sure pose of each trip, or null."""
    errors = [
        np.linalg.norm(
            np.array(each.states)[:, :2] - to_frame(world.home, np.array(each.poses[:-1])), axis=1
        )[each.sure]
        for each in trials
    ]
    found = [round(each.sure.index(True) * period, 1) if any(each.sure) else None for each in trials]
    worst = round(float(np.concatenate([[0.0], *errors]).max()), 3)
    wrong = sum(bool((each > 0.3).any()) for each in errors)
    return summarise(trials) | {
        "worst_sure_error_m": worst,
        "sure_and_wrong": wrong,
        "found_s": dict(Counter(map(str, found))),
    }


def trips(agent: Any, world: World, params: Any, freezes: bool = False) -> tuple[list[Trial], float]:
    """As `srl-nav eval`. Also the share of its path-following commands that a Q-network chose."""
    robot, trials, counts = (FrozenCamera if freezes else Simulator)(world, params), [], np.zeros(2)
    for number in range(TRIPS):
        rng, navigator = np.random.default_rng(episode_seed(Purpose.EVALUATION, 0, number)), agent.new_pilot()
        pose, goal = world.place(rng, "random", "random", for_trip=True)
        robot.reset(pose, rng)
        trials.append(score_trip(navigator, Trip(robot, world, params, goal)))
        counts += [getattr(navigator.controller, name, 0) for name in ("own_choices", "choices")]
    return trials, round(counts[0] / max(counts[1], 1), 3)


class FrozenCamera(Simulator):
    """It shows the view from home for ever, under fresh noise."""

    def _render(self, noise: np.ndarray) -> np.ndarray:
        pose, self.pose = self.pose, self._world.home
        image, self.pose = super()._render(noise), pose
        return image


def kidnappings(agent: Any, world: World) -> dict[str, Any]:
    """The robot is put down elsewhere once it is sure of its pose, and its odometry shows nothing of that."""
    robot, times, false_arrivals = Simulator(world, agent.params), [], 0
    for number in range(KIDNAPPINGS):
        rng, navigator = np.random.default_rng(episode_seed(Purpose.EVALUATION, 2, number)), agent.new_pilot()
        robot.reset(world.place(rng, "random", "random", for_trip=True)[0], rng)
        goal = world.trip_space.random_place(rng, robot.pose)
        sure = (navigator.pose for _ in drive_trip(navigator, Trip(robot, world, agent.params, goal)))
        next(filter(None, sure), None)
        robot.drive(0.0, 0.0, 0.3)
        robot.pose = world.place(rng, "random", goal, for_trip=True)[0]
        for _ in range(2):  # until a whole sweep is from there
            robot.drive(0.0, 0.0, 0.15)
        trip, found = Trip(robot, world, agent.params, goal), None
        for _ in drive_trip(navigator, trip):
            if navigator.pose and np.linalg.norm(navigator.pose[:2] - to_frame(world.home, robot.pose)) < 0.3:
                found = round(trip.rules.time, 1)
                break
        times.append(found)
        false_arrivals += trip.outcome == "false_arrival"
    return {"found_s": dict(Counter(map(str, times))), "false_arrivals": false_arrivals}


def measure(suite: str, name: str, recipe: str) -> dict[str, Any]:
    trained_in, driven_in, settings = CHANGES[name] if suite == "changes" else (name, name, {})
    run, world = trained(recipe, trained_in), world_named(driven_in)
    agent = agent_of(run.load_model())
    if suite == "kidnapping":
        return kidnappings(agent, world)
    params = override(agent.params, {key: value for key, value in settings.items() if key != "frozen"})
    trials, by_network = trips(agent, world, params, "frozen" in settings)
    row = figures(trials, world, params.sim.scan_period) | {"by_network": by_network}
    return row if suite == "changes" else row | exploring(run, agent, world)


if __name__ == "__main__":
    measure_all(SUITES, measure)
