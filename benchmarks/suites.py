"""What the scripts that score `default` and `classical` share. Experiments that train are studies.

Each takes MAPS FOLDER SUITE... MAPS holds flat.yaml, and a folder with a map.yaml for each public map.
Runs are kept in FOLDER and shared by all suites. A row that is kept is not made again.
"""

import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from changed_worlds import variant
from results import keep, read_results

from srl_nav.params.loading import load_params
from srl_nav.recipes import recipe_for
from srl_nav.sim.homes import generate_home
from srl_nav.sim.world import World, load_world
from srl_nav.storage.run_folder import Run
from srl_nav.training import loop
from srl_nav.training.own_map import world_of_map

ROBOT = {
    "sim.lidar": "lds02",
    "sim.heading": "gyro",
    "sim.acceleration": 2.5,
    "sim.command_delay": 0.1,
    "training.check_episodes": 0,
}
PUBLIC = ("tb3_world", "murdock_house", "tb3_house", "aws_bookstore", "aws_house", "ipa_apartment", "mh_home")
GENERATED = tuple(f"home_{seed}" for seed in range(10))  # the defaults were tuned on 100 and up
HOMES = (*PUBLIC, "flat", *GENERATED)
Suites = dict[str, tuple[str, ...]]
Measure = Callable[[str, str, str], dict[str, Any]]


def world_named(name: str, radius: float = 0.24) -> World:
    if name.startswith("home_"):
        home = generate_home(int(name[5:]))
        return World(home.layout, home.path, radius)
    if name in (*PUBLIC, "nav2_depot"):
        world = world_of_map(Path(sys.argv[1], name, "map.yaml"), radius)
        world.name = name
        return world
    if name == "flat":
        return load_world(Path(sys.argv[1], "flat.yaml"), radius)
    return variant(name) or load_world(name, radius)


def trained(recipe: str, name: str, world: World | None = None) -> Run:
    out, params = Path(sys.argv[2], f"{recipe}-{name}"), load_params(recipe, overrides=ROBOT)
    if not (out / "run.json").exists():
        began = time.process_time()
        run = loop.train(world or world_named(name, params.robot.radius), recipe_for(params), out)
        run.note(cpu_seconds=round(time.process_time() - began))
    return Run.open(out)


def measure_all(suites: Suites, measure: Measure, recipes: Sequence[str] = ("default", "classical")) -> None:
    """Each recipe has a process, and so runs of its own."""
    with ProcessPoolExecutor(len(recipes)) as pool:
        list(pool.map(partial(_measure_recipe, suites, measure), recipes))


def _measure_recipe(suites: Suites, measure: Measure, recipe: str) -> None:
    for suite in sys.argv[3:]:
        for name in suites[suite]:
            if not any((row["name"], row["recipe"]) == (name, recipe) for row in read_results(suite)):
                keep(suite, name=name, recipe=recipe, **measure(suite, name, recipe))
