"""Time and memory through the command and through Python, on a quiet machine.

Usage: python benchmarks/speed.py MAPS FOLDER SUITE... See suites.py. The suites are `navigator`, `fitting`,
`commands`, `peers` and `released`. The last needs SRL_NAV_RELEASED, a checkout of the last release after
`make setup`, and `unshare --net`.
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from lived_in_worlds import changed
from results import keep
from srl_nav_rigs.usage import Usage
from suites import ROBOT, trained, world_named

import srl_nav
from srl_nav.geometry.poses import to_frame
from srl_nav.params.loading import load_params
from srl_nav.recipes import recipe_for
from srl_nav.sim.simulator import Simulator
from srl_nav.training import loop

SRL_NAV = [sys.executable, "-c", "from srl_nav.cli.app import main; main()"]
LOAD = "import sys, srl_nav; srl_nav.load_navigator(sys.argv[1])"


def cost(command: list[Any], **options: Any) -> dict[str, Any]:
    began = time.monotonic()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, **options)
    _, status, usage = os.wait4(process.pid, 0)
    figures = {"seconds": round(time.monotonic() - began, 1), "peak_mb": round(usage.ru_maxrss / 976.6)}
    return figures | ({"failed": True} if status else {})


def afresh(function: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def update_delays(name: str, people: int) -> dict[str, Any]:
    """Ten trips from unknown starts, so that finding the pose and replanning are among them."""
    run, world, delays = trained("default", name), changed(world_named(name), people=people), []
    navigator, robot = srl_nav.load_navigator(run.path), Simulator(world, params := run.load_params())
    for rng in map(np.random.default_rng, range(10)):
        pose, goal = world.place(rng, "random", "random", for_trip=True)
        robot.reset(pose, rng)
        navigator.reset()
        navigator.go_to(*to_frame(world.home, goal), anyway=True)
        while not (navigator.status.is_final or robot.crashed):
            scan, image, began = robot.scan(), robot.image(), time.perf_counter()
            command = navigator.update(robot.time, scan, robot.odom, image)
            delays.append(1000 * (time.perf_counter() - began))
            robot.drive(*command, params.sim.scan_period)
    return {"scans": len(delays), "ms": np.percentile(delays, (50, 99, 100)).round(1).tolist()}


def navigator(folder: Path) -> None:
    for name, people in (("obstacle", 0), ("aws_house", 0), ("aws_house", 3), ("nav2_depot", 0)):
        loading = cost([sys.executable, "-c", LOAD, trained("default", name).path])
        keep(
            "speed",
            work="navigator",
            world=name,
            people=people,
            **loading,
            **afresh(update_delays, name, people),
        )


def from_last_step(name: str, out: Path) -> float:
    steps: list[float] = []
    recipe = recipe_for(load_params(overrides=ROBOT))
    loop.train(world_named(name), recipe, out, lambda _: steps.append(time.monotonic()))
    cost([sys.executable, "-c", LOAD, out])
    return round(time.monotonic() - steps[-1], 1)


def fitting(folder: Path) -> None:
    """From the end of exploring to a navigator that is ready, loading TensorFlow included."""
    for name in ("aws_house", "nav2_depot"):
        keep("speed", work="fitting", world=name, seconds=afresh(from_last_step, name, folder / name))


def time_commands(folder: Path, release: str, prefix: list[Any], worlds: tuple[str, ...]) -> None:
    for name in worlds:
        (work := folder / name).mkdir()
        world_named(name).save(work)
        world = name if name == "l_shape" else "world.yaml"  # the release has that room, but not today's keys
        for line in (
            f"train --world {world} --set training.check_episodes=0 --out run",
            "eval run --episodes 20",
            "report run",
            f"collect --world {world} --steps 1000 --out bag",
            "fit-encoder bag --out encoder.npz",
            "fit-policy bag --encoder encoder.npz --out fitted",
            "encode encoder.npz bag --out states.csv",
        ):
            figures = cost([*prefix, *SRL_NAV, *line.split()], cwd=work)
            keep("speed", work=line.split()[0], world=name, release=release, **figures)


def commands(folder: Path) -> None:
    time_commands(folder, "now", [], ("l_shape", "mh_home"))


def peers(folder: Path) -> None:
    """It needs the `bench` extra."""
    world_named("aws_bookstore").save(folder)
    for name, options in {
        "obstacle": [],
        "aws_bookstore": ["--world", folder / "world.yaml", "--race-limit", "0"],
    }.items():
        said = subprocess.check_output([*SRL_NAV, "bench", *options], text=True)
        keep(
            "speed",
            work="bench",
            world=name,
            said=[line for line in said.splitlines() if ": " in line and "backend" not in line],
        )


def released(folder: Path) -> None:
    """The same commands, and then its graph by its own script."""
    checkout = Path(os.environ["SRL_NAV_RELEASED"])
    prefix = ["bash", "-c", 'source "$0" && exec "$@"', checkout / "tools" / "activate.bash"]
    time_commands(folder, "0.1.0", prefix, ("l_shape",))
    for trial in ("lockstep", "latency"):
        script = [
            sys.executable,
            checkout / "benchmarks" / "graph_speed.py",
            folder / "l_shape" / "run",
            trial,
        ]
        with subprocess.Popen([*prefix, *script], stdout=subprocess.PIPE, text=True) as process:
            time.sleep(30)
            memory = Usage(psutil.Process(process.pid).children()).megabytes() if trial == "latency" else {}
            keep(
                "speed",
                work=trial,
                world="l_shape",
                release="0.1.0",
                said=process.stdout.read().strip(),
                **memory,
            )


if __name__ == "__main__":
    for suite in sys.argv[3:]:
        with tempfile.TemporaryDirectory() as scratch:
            {each.__name__: each for each in (navigator, fitting, commands, peers, released)}[suite](
                Path(scratch)
            )
