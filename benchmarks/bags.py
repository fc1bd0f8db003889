"""Learning from bags, and reading speed. Usage: python benchmarks/bags.py joystick|changed_room|reading"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import joystick
import numpy as np
from results import keep
from rosbags.rosbag2 import Reader, Writer

from srl_nav.bags.types import ros2_types
from srl_nav.sim.generated import generate_room
from srl_nav.sim.world import World, load_world
from srl_nav.yaml_file import to_yaml

ROOM = next(
    seed
    for seed in range(1000, 2000)
    if all(4 <= np.hypot(*np.subtract(w.start, w.to)) <= 5 for w in generate_room(seed).layout.walls)
)


def run(*arguments: Any) -> str:
    return subprocess.run(
        ["srl-nav", *map(str, arguments)], check=True, stdout=subprocess.PIPE, text=True
    ).stdout


def from_joystick(folder: Path) -> None:
    world = generate_room(ROOM)
    world.save(folder)
    truth = joystick.record(world, 5, 99, folder / "second")
    minutes, seed = 20, 0
    bag, model, out, table = (folder / f"{name}_{minutes}_{seed}" for name in ("bag", "model", "run", "csv"))
    joystick.record(world, minutes, seed, bag)
    run("fit-encoder", bag, "--out", model, "--seed", seed)
    run("fit-policy", bag, "--encoder", model, "--out", out)
    run("encode", model, folder / "second", "--out", table)
    rows = np.loadtxt(table, delimiter=",", skiprows=1)
    errors = np.linalg.norm(rows[:, 1:3] - np.array(list(truth.values()))[: len(rows), :2], axis=1)[
        rows[:, 5] > 0
    ]
    score = json.loads(run("eval", out, "--world", folder / "world.yaml", "--episodes", 100, "--json"))
    keep(
        "joystick",
        name=f"{minutes} minutes",
        seed=seed,
        **score,
        sure=round(rows[:, 5].mean(), 4),
        error_cm=np.round(100 * np.percentile(errors, (50, 90)), 1).tolist(),
    )


def changed_room(folder: Path) -> None:
    """The swapped model is the one that the learner node would announce: `vet` makes both."""
    from srl_nav.bags.drives import read_drive
    from srl_nav.bags.topics import TopicChoice
    from srl_nav.cli.bag_input import open_bags
    from srl_nav.evaluation.trial import summarise
    from srl_nav.recipes import recipe_for
    from srl_nav.storage.run_folder import model_at

    def success(model: Any, world: World) -> float:
        recipe = recipe_for(model.params)
        return summarise(list(recipe.trials(recipe.agent(model), world, 40)))["success"]

    original = load_world("obstacle", 0.24)
    layout = original.layout.model_dump(mode="json", by_alias=True, exclude_none=True)
    worlds = {"same_room": original}
    for name, place in (("changed_room", [-1.2, -0.2]), ("mirror_place", [-0.7, 0.6])):
        layout["walls"][0]["color"], layout["obstacles"][0]["at"] = "white", place
        (folder / f"{name}.yaml").write_text(to_yaml(layout))
        worlds[name] = load_world(folder / f"{name}.yaml", 0.24)
    seed = 0
    out, row = folder / f"run_{seed}", {}
    run("train", "--world", "obstacle", "--seed", seed, "--out", out)
    for name, world in worlds.items():
        bag, refit, old = folder / f"{name}_{seed}", folder / f"{name}_{seed}.npz", model_at(out)
        run("collect", "--world", world.path, "--steps", 500, "--seed", 10 + seed, "--out", bag)
        row[name] = {"before": success(old, world), "after": "refused"}
        try:
            run("fit-encoder", bag, "--like", out, "--out", refit)
        except subprocess.CalledProcessError:
            continue
        with open_bags([bag]) as bags:
            recent = read_drive(bags, old.params, TopicChoice()).observations[-200:]
        swapped, _ = recipe_for(old.params).vet(old, model_at(refit), recent)
        row[name]["after"] = success(swapped, world)
    keep("changed_room", seed=seed, **row)


def reading(folder: Path) -> None:
    """640x480 JPEG bags of 1 and 10 GB, made by repeating two minutes with later stamps."""
    joystick.record(load_world("realistic", 0.24), 2, 0, folder / "short", image_scale=20)
    with Reader(folder / "short") as reader:
        recorded = [(each.topic, each.msgtype, stamp, bytes(data)) for each, stamp, data in reader.messages()]
    for gigabytes in (1, 10):
        repeats = round(
            gigabytes
            * 1e9
            / sum(len(data) * (6 if "image" in topic else 1) for topic, _, _, data in recorded)
        )
        with Writer(folder / "long", version=8) as bag:
            kinds = {topic: kind for topic, kind, _, _ in recorded}
            connections = {
                topic: bag.add_connection(topic, kind, typestore=ros2_types())
                for topic, kind in kinds.items()
            }
            for repeat in range(repeats):
                for topic, _, stamp, data in recorded:
                    for frame in range(6 if "image" in topic else 1):  # a camera runs at 30 Hz
                        later = stamp + repeat * 120 * 10**9 + frame * 33_000_000
                        header = np.array(divmod(later, 10**9), "<u4").tobytes()
                        bag.write(connections[topic], later, data[:4] + header + data[12:])
        subprocess.run([sys.executable, __file__, "read", folder / "long", str(repeats * 120)], check=True)
        subprocess.run(["rm", "-r", folder / "long"], check=True)


def read(bag: Path, seconds: float) -> None:
    from srl_nav.bags.drives import read_drive
    from srl_nav.bags.topics import TopicChoice
    from srl_nav.cli.bag_input import open_bags
    from srl_nav.params.schema import Params

    start, cpu_before = time.perf_counter(), os.times().user
    with open_bags([bag]) as bags:
        read_drive(bags, Params(), TopicChoice())
    taken, size = time.perf_counter() - start, sum(file.stat().st_size for file in bag.iterdir())
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    keep(
        "reading",
        gigabytes=round(size / 1e9, 1),
        seconds=round(taken, 1),
        user_cpu_seconds=round(os.times().user - cpu_before, 1),
        times_real_time=round(seconds / taken),
        peak_mb=peak,
    )


if __name__ == "__main__":
    if sys.argv[1] == "read":
        read(Path(sys.argv[2]), float(sys.argv[3]))
    else:
        with tempfile.TemporaryDirectory() as scratch:
            {"joystick": from_joystick, "changed_room": changed_room, "reading": reading}[sys.argv[1]](
                Path(scratch)
            )
