"""The default recipe and `classical` among low things, and on floors that only look so.

Usage: python benchmarks/low_things.py MAPS FOLDER SUITE... See suites.py. MAPS also holds
obstacle_low_boxes.yaml and flat_shoe_box.yaml. Each place was explored bare.
"""

import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from low_worlds import with_cube, with_floors, with_things
from suites import GENERATED, measure_all, trained, world_named

from srl_nav.errors import SimulatorError
from srl_nav.evaluation.rollout import Trip
from srl_nav.evaluation.trial import Trial
from srl_nav.evaluation.trials import score_trip
from srl_nav.params.loading import override
from srl_nav.recipes import agent_of, recipe_for
from srl_nav.sim.simulator import Simulator
from srl_nav.sim.world import World, load_world

SUITES = {
    "low_things": (*GENERATED, "obstacle_low_boxes", "flat_shoe_box"),
    "floors": GENERATED,
    "cubes": tuple(f"{size} cm" for size in (2, 3, 4, 5, 7, 10)),
    "gazebo_low_things": GENERATED[:6],
    "gazebo_floors": GENERATED[:6],
}
TRIPS = {"low_things": 40, "floors": 12, "gazebo_low_things": 10, "gazebo_floors": 10}
LIGHTS = (0.3, 1.0, 1.5)


def world_of(suite: str, name: str) -> World:
    if not name.startswith("home_"):
        return load_world(Path(sys.argv[1], f"{name}.yaml"), 0.24)
    rng = np.random.default_rng([int(name[5:]), 18, suite.endswith("floors")])
    world = with_floors(world_named(name), rng)
    return world if suite.endswith("floors") else with_things(world, rng)


def trips(suite: str, name: str, recipe_name: str, light: float) -> list[Trial]:
    model = trained(recipe_name, name if name.startswith("home_") else name.split("_")[0]).load_model()
    recipe = recipe_for(override(model.params, {"sim.light": light}))
    sim, trials = "gazebo" if suite.startswith("gazebo") else "builtin", []
    agent, seed = recipe.agent(model), round(10 * light)
    with suppress(SimulatorError):
        trials.extend(recipe.trials(agent, world_of(suite, name), TRIPS[suite], seed, sim=sim))
    return trials


def cubes(size: float, recipe: str) -> list[str]:
    """Each lies on the robot's way across a bare, patterned floor, and has a colour of its own."""
    agent, bare = agent_of(trained(recipe, "obstacle").load_model()), world_named("obstacle")
    params, outcomes = agent.params, []
    for number in range(20):
        rng = np.random.default_rng([number, 18])
        world = with_cube(bare, size, (rng.uniform(-0.3, 0.3), 0.9 + rng.uniform(-0.1, 0.1)), rng)
        robot, navigator, start = Simulator(world, params), agent.new_pilot(), (-1.4, 0.9, 0.0)
        robot.reset(start, rng)
        navigator.set_pose(*start)
        outcomes.append(str(score_trip(navigator, Trip(robot, world, params, (1.4, 0.9))).outcome))
    return outcomes


def measure(suite: str, name: str, recipe: str) -> dict[str, Any]:
    """A trip that a hang of Gazebo cost is missing."""
    if suite == "cubes":
        return dict(Counter(cubes(int(name.split()[0]) / 100, recipe)))
    return {
        f"light {light}": [
            [str(each.outcome), len(each.states), len(each.low_things)]
            for each in trips(suite, name, recipe, light)
        ]
        for light in (LIGHTS if suite == "floors" else (1.0,))
    }


if __name__ == "__main__":
    measure_all(SUITES, measure, ["default"] if "gazebo" in sys.argv[3] else ["default", "classical"])
