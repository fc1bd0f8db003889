"""A user's own map, an exported one, an extended one, wrong hints, and a long patrol.

Usage: python benchmarks/lasting_maps.py MAPS FOLDER SUITE... See suites.py.
"""

import resource
import sys
import time
from collections import Counter
from pathlib import Path

import numpy as np
from lived_in_worlds import RADIUS, changed, rearranged_home
from results import keep
from suites import ROBOT, trained, world_named

from srl_nav.evaluation.rollout import Trip
from srl_nav.evaluation.trial import summarise
from srl_nav.evaluation.trials import drive_trip, score_trip, trip_ends
from srl_nav.geometry.poses import between, from_frame, state_to_pose, to_frame
from srl_nav.mapping.map_server import read_cells, write_map
from srl_nav.params.loading import load_params
from srl_nav.recipes import agent_of, recipe_for
from srl_nav.sim.collision import clearances
from srl_nav.sim.simulator import Simulator
from srl_nav.sim.world import load_world
from srl_nav.storage.annotations import Annotations
from srl_nav.training import loop
from srl_nav.training.own_map import model_of_map

MAPS, FOLDER = map(Path, sys.argv[1:3])
TRIPS = 100


def own_map() -> None:
    recipe = recipe_for(load_params(overrides=ROBOT | {"task.frame": "world"}))
    agent = recipe.agent(model_of_map(recipe, MAPS / "tb3_house" / "map.yaml"))
    keep(
        "lasting_maps",
        name="own_map",
        **summarise(list(recipe.trials(agent, world_named("tb3_house"), TRIPS))),
    )


def export() -> None:
    for name in ("tb3_house", "flat", "home_0"):
        agent, world = agent_of(trained("default", name).load_model()), world_named(name)
        write_map(agent.map, file := FOLDER / f"{name}.yaml")
        description, occupied, _ = read_cells(file)
        walls = from_frame(
            description.origin, (np.argwhere(occupied)[:, ::-1] + 0.5) * description.resolution
        )
        gaps = clearances(world.scene.shapes, from_frame(world.home, walls))
        imported = recipe_for(agent.params).agent(model_of_map(recipe_for(agent.params), file))
        success = summarise(list(recipe_for(agent.params).trials(imported, world, 20)))["success"]
        keep(
            "lasting_maps",
            name="export",
            world=name,
            imported=success,
            within_5_cm=round(float(np.mean(gaps < 0.05)), 3),
        )


def extension() -> None:
    """An old place moves by as much as the two maps' poses of one and the same scan differ."""
    old, world = trained("default", "flat"), load_world(MAPS / "flat_spare_room.yaml", RADIUS)
    recipe, rng, shifts = recipe_for(old.load_params()), np.random.default_rng(0), []
    run, afresh = (
        loop.train(world, recipe, FOLDER / name, start=start)
        for name, start in (("extended", old.load_model()), ("afresh", None))
    )
    agents, robot = [agent_of(each.load_model()) for each in (old, run)], Simulator(world, recipe.params)
    for _ in range(200):
        robot.reset(pose := world_named("flat").place(rng, "random", "random", for_trip=True)[0], rng)
        seen, localizers = robot.observe(), [agent.new_localizer() for agent in agents]
        for localizer in localizers:
            localizer.set_pose(between(world.home, pose))
        first, second = (state_to_pose(localizer.update(seen).state) for localizer in localizers)
        shifts.append(np.hypot(*(first - second)[:2]))
    keep(
        "lasting_maps",
        name="extension",
        floor_m2=[round(agent.map.floor_area) for agent in agents],
        steps=[each.manifest["steps"] for each in (run, afresh)],
        shift_cm=(100 * np.percentile(shifts, (50, 100))).round(1).tolist(),
        **summarise(list(recipe.trials(agents[1], world, TRIPS))),
    )


def wrong_hints() -> None:
    """In rearranged homes, where the truth fits badly too. Half are the origin, and half a random pose."""
    outcomes: Counter[str] = Counter()
    for seed in range(10):
        agent, world = agent_of(trained("default", f"home_{seed}").load_model()), rearranged_home(seed, 0)
        robot, rng = Simulator(world, agent.params), np.random.default_rng(seed)
        for number in range(10):
            (pose, goal), navigator = world.place(rng, "random", "random", True), agent.new_pilot()
            robot.reset(pose, rng)
            navigator.set_pose(*between(world.home, world.place(rng, "random", "random")[0]) * (number % 2))
            outcomes[score_trip(navigator, Trip(robot, world, agent.params, goal)).outcome] += 1
    keep("lasting_maps", name="wrong_hints", outcomes=outcomes)


def patrol() -> None:
    """One unbroken drive round ten places, with a zone on the busiest floor that leaves a way round."""
    agent, world = agent_of(trained("default", "flat").load_model()), changed(world_named("flat"), people=2)
    roomiest = agent.costmap.grid.centre(np.argwhere(agent.costmap.floor))[
        agent.costmap.clearance[agent.costmap.floor].argmax()
    ]
    corners = roomiest + 0.2 * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    agent.annotate(Annotations(keep_out={"stairs": corners.tolist()}))
    robot, navigator, rng = Simulator(world, agent.params), agent.new_pilot(), np.random.default_rng(0)
    start, places = trip_ends(agent, world, agent.params, rng, "random")[0], []
    while len(places) < 10:
        places.append(trip_ends(agent, world, agent.params, rng, start)[1])
    robot.reset(start, rng)
    navigator.set_pose(*between(world.home, start))
    outcomes, memory, entered, began = Counter[str](), [], 0, time.process_time()
    for number in range(1000):
        trip = Trip(robot, world, agent.params, places[number % 10])
        for _ in drive_trip(navigator, trip):
            entered += bool(navigator.zones.touched(to_frame(world.home, robot.pose), RADIUS))
        outcomes[trip.outcome] += 1
        if robot.crashed:
            break
        if number in (99, 499, 999):
            memory.append(int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() >> 20)
    pace = {
        "robot_hours": round(robot.time / 3600, 1),
        "times_real_time": round(robot.time / (time.process_time() - began)),
    }
    keep("lasting_maps", name="patrol", outcomes=outcomes, scans_in_zone=entered, resident_mb=memory, **pace)


if __name__ == "__main__":
    for suite in sys.argv[3:]:
        {each.__name__: each for each in (own_map, export, extension, wrong_hints, patrol)}[suite]()
