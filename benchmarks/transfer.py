"""Agents in Gazebo, and under changed conditions.

Usage: python benchmarks/transfer.py FOLDER SUITE... Its runs are kept in FOLDER, and shared by the suites.
"""

import sys
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import numpy as np
from lived_in_worlds import with_furniture_moved
from matplotlib.figure import Figure
from results import RESULTS, SEEDS, keep, read_results

from srl_nav.errors import SimulatorError
from srl_nav.evaluation.trial import summarise
from srl_nav.geometry.poses import between
from srl_nav.navigation.agent import Agent
from srl_nav.params.loading import load_params, override
from srl_nav.recipes import agent_of, recipe_for
from srl_nav.sensing.scan import reduce_scan
from srl_nav.sim.env import NavigationEnv
from srl_nav.sim.gazebo.process import start_gazebo
from srl_nav.sim.generated import generate_room
from srl_nav.sim.simulator import Simulator
from srl_nav.sim.world import World, load_world
from srl_nav.storage.run_folder import Run
from srl_nav.task.actions import action_commands
from srl_nav.training import loop

WORLDS = ("small", "obstacle", "l_shape", "room_0")
CONDITIONS = {
    "Unchanged": {},
    "Light at 30%": {"sim.light": 0.3},
    "Light at 150%": {"sim.light": 1.5},
    "A warm tint": {"sim.tint": [1.2, 1.0, 0.7]},
    "Cluttered background": {"sim.clutter": 1.0},
    "An LDS-02's gaps": {"sim.lidar": "lds02"},
    "200 ms of delay": {"sim.command_delay": 0.2},
    "Camera covered": {"sim.light": 0.0},
}


def world_named(name: str, radius: float = 0.24) -> World:
    if name.startswith("room_"):
        room = generate_room(int(name[5:]))
        return World(room.layout, room.path, radius)
    return load_world(name, radius)


def agents(suite: str, recipe: str, name: str, sim: Any = "builtin") -> Iterator[tuple[dict, Agent, World]]:
    """The start of each row that the suite still lacks, with its agent."""
    for seed in SEEDS if recipe == "thesis" else SEEDS[:1]:
        row = {"recipe": recipe, "world": name, "trained_in": sim, "seed": seed}
        if any(row.items() <= kept.items() for kept in read_results(suite)):
            continue
        settings = {"training.seed": seed, "training.check_episodes": 0}
        params = load_params(recipe, name, settings)
        world, out = (
            world_named(name, params.robot.radius),
            Path(sys.argv[1], f"{recipe}-{name}-{sim}-{seed}"),
        )
        run = (
            loop.resume(Run.open(out), recipe_for(params))
            if out.exists()
            else loop.train(world, recipe_for(params), out, sim=sim)
        )
        yield row, agent_of(run.load_model()), world


def score(
    agent: Agent, world: World, episodes: int, sim: Any = "builtin", **changes: Any
) -> dict[str, float]:
    return summarise(
        list(recipe_for(override(agent.params, changes)).trials(agent, world, episodes, sim=sim))
    )


def gazebo() -> None:
    """Since the robot mapped it, a third of the furniture has been moved."""
    for recipe in ("default", "classical"):
        for row, agent, world in agents("gazebo", recipe, "home"):
            moved = with_furniture_moved(world, np.random.default_rng(0))
            for batch in range(6):  # a Gazebo for each ten trips, so that a hang costs no more
                keep("gazebo", **row, batch=batch, **ten_in_gazebo(agent, moved, batch))


def ten_in_gazebo(agent: Agent, world: World, seed: int) -> dict[str, Any]:
    trials: list[Any] = []
    with suppress(SimulatorError):
        trials.extend(recipe_for(agent.params).trials(agent, world, 10, seed, sim="gazebo"))
    return {"gazebo": summarise(trials), "lost_to_a_hang": 10 - len(trials)}


def conditions() -> None:
    for recipe, name in (
        ("default", "small"),
        ("default", "home"),
        ("classical", "home"),
        ("thesis", "small"),
    ):
        for row, agent, world in agents("conditions", recipe, name):
            scores = {
                condition: score(agent, world, 200 if recipe == "thesis" else 50, **changes)
                for condition, changes in CONDITIONS.items()
            }
            keep(
                "conditions", **row, **{key: [each["success"], each["crash"]] for key, each in scores.items()}
            )


def burger() -> None:
    for row, agent, world in agents("burger", "burger", "room_0"):
        keep("burger", **row, **score(agent, world, 100))


def agreement() -> None:
    """With no noise, so that what differs is the simulators."""
    params = load_params(overrides={"sim.wheel_noise": 0, "sim.range_noise": 0, "sim.pixel_noise": 0})
    figure, rng = Figure(figsize=(10, 3.4), layout="constrained"), np.random.default_rng(0)
    names, ranges, steps = (*WORLDS, "boxes"), [], []
    for name, column in zip(names, figure.subplots(2, len(names)).T, strict=True):
        world = world_named(name)
        with closing(start_gazebo(world, params)) as gazebo:
            builtin = Simulator(world, params)
            for _ in range(20):
                gazebo.reset(world.place(rng, "random", "random")[0], rng)
                for command in rng.choice(action_commands(params.task), 10).tolist():
                    builtin.reset(gazebo.pose, rng)
                    ranges.append(np.abs(reduce_scan(gazebo.scan()) - reduce_scan(builtin.scan())))
                    images = builtin.image(), gazebo.image()
                    gazebo.execute(*command), builtin.execute(*command)
                    if gazebo.crashed or builtin.crashed:
                        break
                    x, y, turn = between(builtin.pose, gazebo.pose)
                    steps.append((100 * np.hypot(x, y), abs(np.degrees(turn))))
        for axes, image, label in zip(column, images, ("built-in", "Gazebo"), strict=True):
            axes.imshow(image)
            axes.set(title=f"{name}, {label}", xticks=[], yticks=[])
    figure.savefig(RESULTS / "simulators.png", dpi=80)
    errors = {
        "range_cm": 100 * np.array(ranges),
        "step_cm": np.array(steps)[:, 0],
        "step_degrees": np.array(steps)[:, 1],
    }
    keep(
        "agreement",
        steps=len(steps),
        ranges=errors["range_cm"].size,
        over_3_cm=int((errors["range_cm"] > 3).sum()),
        **{key: np.percentile(each, (95, 100)).round(2).tolist() for key, each in errors.items()},
    )


def speed() -> None:
    with closing(NavigationEnv("obstacle", sim="gazebo")) as env:
        env.reset(seed=0)
        start = time.perf_counter()
        for command in np.random.default_rng(0).choice(action_commands(env.params.task), 1000):
            if "outcome" in env.step(command)[4]:
                env.reset()
        keep("gazebo_speed", steps_per_second=round(1000 / (time.perf_counter() - start), 1))


if __name__ == "__main__":
    for suite in sys.argv[2:]:
        {each.__name__: each for each in (gazebo, conditions, burger, agreement, speed)}[suite]()
