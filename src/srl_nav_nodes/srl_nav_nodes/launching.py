"""Turns launch arguments into the nodes' parameters, so that bad input is refused before anything starts."""

import atexit
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from srl_nav.errors import InputError
from srl_nav.params.loading import load_params, override, parse_settings, to_flat
from srl_nav.params.schema import Params
from srl_nav.sim.world import load_world, world_name
from srl_nav.training.run_folder import Run, require_unused, unused_path
from srl_nav.yaml_file import to_yaml

# No command topic is recorded, so playing a bag back cannot move a robot.
RECORDED_TOPICS = ("scan", "camera/image_raw", "odom", "transition", "episode")


@dataclass(frozen=True)
class Plan:
    values: dict[str, Any]  # the ROS parameters of every node
    bag: Path | None

    def write_record_qos(self, prefix: str) -> str:
        """The recorder keeps ten messages a topic by default, which a graph in lockstep outruns."""
        profile = {"history": "keep_last", "depth": 1000, "reliability": "reliable", "durability": "volatile"}
        profiles = {prefix + topic: dict(profile) for topic in RECORDED_TOPICS}
        profiles[f"{prefix}transition"]["durability"] = "transient_local"  # the first come before discovery
        with tempfile.NamedTemporaryFile("w", suffix=".yaml", delete=False) as file:
            file.write(to_yaml(profiles))
        atexit.register(Path(file.name).unlink, missing_ok=True)
        return file.name


def plan_launch(arguments: Mapping[str, str]) -> Plan:
    """An argument that is missing or empty takes its default."""
    given = {key: value for key, value in arguments.items() if value}
    if given.get("simulator", "builtin") != "builtin":
        raise InputError(f"simulator: {given['simulator']} is not supported; the one simulator is builtin")
    mode = given.get("mode", "train")
    if mode not in ("train", "drive"):
        raise InputError(f"mode: expected train or drive, not {mode}")
    overrides = parse_settings(filter(str.strip, given.get("set", "").split(";")))
    overrides |= {
        key: given[name]
        for name, key in (("clock", "graph.clock"), ("seed", "training.seed"))
        if name in given
    }
    params, run, world = (_to_train if mode == "train" else _to_drive)(given, overrides)
    room = load_world(world, params.robot.radius)
    room.place(np.random.default_rng(0), params.task.start, params.task.goal)
    if params.task.action_mode == "setpoint" and params.graph.clock != "lockstep":
        raise InputError("task.action_mode: setpoint actions need clock:=lockstep")
    bag = Path(given["record"]).expanduser().resolve() if "record" in given else None
    if bag and bag.exists():
        raise InputError(f"record: {bag} already exists")
    return Plan(
        to_flat(params) | {"mode": mode, "run": str(run.resolve()), "world": str(room.path.absolute())}, bag
    )


def _to_train(given: dict[str, str], overrides: dict[str, Any]) -> tuple[Params, Path, str]:
    world = given.get("world", "small")
    if "steps" in given or "episodes" in given:
        overrides |= {f"training.{name}": given.get(name, 0) for name in ("steps", "episodes")}
    params = load_params(
        given.get("params", "default"), world_name(world), {"graph.clock": "lockstep"} | overrides
    )
    run = Path(given["run"]).expanduser() if "run" in given else unused_path(world_name(world))
    require_unused(run)
    return params, run, world


def _to_drive(given: dict[str, str], overrides: dict[str, Any]) -> tuple[Params, Path, str]:
    if "run" not in given:
        raise InputError("run: driving needs a run folder")
    run = Run.open(given["run"])
    # The agent's own parameters hold; a parameter file may still change the simulator and the graph.
    chosen = load_params(given.get("params", "default"))
    params = run.load_model().params.model_copy(
        update={"graph": chosen.graph} | ({"sim": chosen.sim} if "params" in given else {})
    )
    if "episodes" in given:
        overrides = {"graph.clock": "lockstep", "graph.episodes": given["episodes"]} | overrides
    return override(params, overrides), run.path, given.get("world") or str(run.world_file)
