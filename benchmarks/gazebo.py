"""Gazebo beside the built-in simulator. Usage: python benchmarks/gazebo.py agreement|speed..."""

import sys
import time
from contextlib import closing

import numpy as np
from matplotlib.figure import Figure
from results import RESULTS, keep

from srl_nav.geometry.poses import between
from srl_nav.params.loading import load_params
from srl_nav.sensing.scan import reduce_scan
from srl_nav.sim.env import NavigationEnv
from srl_nav.sim.gazebo.process import start_gazebo
from srl_nav.sim.simulator import Simulator
from srl_nav.sim.world import load_world
from srl_nav.task.actions import action_commands

WORLDS = ("small", "obstacle", "l_shape", "home", "boxes")


def agreement() -> None:
    """With no noise, so that what differs is the simulators."""
    params = load_params(overrides={"sim.wheel_noise": 0, "sim.range_noise": 0, "sim.pixel_noise": 0})
    figure, rng = Figure(figsize=(10, 3.4), layout="constrained"), np.random.default_rng(0)
    ranges, steps = [], []
    for name, column in zip(WORLDS, figure.subplots(2, len(WORLDS)).T, strict=True):
        world = load_world(name, params.robot.radius)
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
    for suite in sys.argv[1:]:
        {each.__name__: each for each in (agreement, speed)}[suite]()
