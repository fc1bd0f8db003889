"""The default recipe and `classical` under changed conditions and in Gazebo, and a Burger.

Usage: python benchmarks/conditions.py MAPS FOLDER SUITE... See suites.py.
"""

import sys
from typing import Any

import numpy as np
from lived_in_worlds import with_furniture_moved
from suites import measure_all, trained, world_named

from srl_nav.evaluation.trial import summarise
from srl_nav.params.loading import override
from srl_nav.recipes import agent_of, recipe_for

SUITES = {"conditions": ("home", "small"), "gazebo": ("home",), "burger": ("home_0", "home_1")}
CONDITIONS = {
    "Unchanged": {},
    "Light at 30%": {"sim.light": 0.3},
    "Light at 150%": {"sim.light": 1.5},
    "A warm tint": {"sim.tint": [1.2, 1.0, 0.7]},
    "A cluttered background": {"sim.clutter": 1.0},
    "An LDS-01": {"sim.lidar": "lds01"},
    "200 ms of delay": {"sim.command_delay": 0.2},
    "Camera covered": {"sim.light": 0.0},
}


def measure(suite: str, name: str, recipe: str) -> dict[str, Any]:
    agent = agent_of(trained(recipe, name).load_model())
    world = world_named(name, agent.params.robot.radius)

    def score(trips: int, changes: dict[str, Any], sim: Any = "builtin") -> dict[str, float]:
        return summarise(
            list(recipe_for(override(agent.params, changes)).trials(agent, world, trips, sim=sim))
        )

    if suite == "gazebo":
        world = with_furniture_moved(world, np.random.default_rng(0))
        return score(30, {}, "gazebo")
    if suite == "burger":
        return score(50, {})
    return {condition: score(20, changes) for condition, changes in CONDITIONS.items()}


if __name__ == "__main__":
    measure_all(SUITES, measure, ["burger"] if sys.argv[3] == "burger" else ["default", "classical"])
