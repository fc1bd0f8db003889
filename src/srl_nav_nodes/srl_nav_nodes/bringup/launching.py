"""Turns launch arguments into the nodes' parameters, so that bad input is refused before anything starts.

An argument that is missing or empty takes its default.
"""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from srl_nav.errors import InputError
from srl_nav.params.loading import load_params, override, parse_settings, read_values, to_flat, worlds_in
from srl_nav.params.relevance import Use, require_file_read, require_read
from srl_nav.params.schema import Params
from srl_nav.storage.model import Model
from srl_nav.storage.run_folder import Run
from srl_nav.training.request import Request
from srl_nav.yaml_file import find_file

if TYPE_CHECKING:
    from srl_nav.sim.world import World

_MODELS = {"burger": "burger", "waffle": "default", "waffle_pi": "default"}
_BUILD = ("robot.", "representation.sensors")
_KEYS = {"clock": "graph.clock", "seed": "training.seed", "goal": "graph.goal", "reset": "graph.reset"}


@dataclass(frozen=True)
class Plan:
    params: Params
    launch_values: dict[str, Any]
    bag: Path | None
    world: "World | None" = None

    @property
    def values(self) -> dict[str, Any]:
        """The ROS parameters of every node."""
        return to_flat(self.params) | self.launch_values


def is_true(arguments: Mapping[str, str], name: str) -> bool:
    value = arguments.get(name, "").lower()
    if value not in ("", "true", "false", "1", "0"):
        raise InputError(f"{name}: expected true or false, not {arguments[name]}")
    return value in ("true", "1")


def plan_robot(arguments: Mapping[str, str]) -> Plan:
    """With a `run` the whole graph drives there, as it would from a workstation."""
    given = _given(arguments)
    if "run" in given:
        if not Run.open(given["run"]).load_params().makes_map:
            raise InputError("run: on its own the robot drives with default or classical, not thesis")
        return plan_remote(given)
    overrides = _build_of_model(given) | _overrides(given) | {"graph.clock": "real_time"}
    params = load_params(given.get("params", "default"), None, overrides)
    require_read(_overrides(given), params, Use.ROBOT, "none")
    require_file_read(given.get("params"), params)
    return Plan(params, {"simulator": "none"}, _bag(given))


def starting_itself(plan: Plan) -> Plan:
    """For the guard and the preprocessor, which no manager starts."""
    return replace(plan, launch_values=plan.launch_values | {"autostart": True})


def plan_simulation(arguments: Mapping[str, str]) -> Plan:
    from srl_nav.sim.world import load_world  # on use, as every launch file imports this module

    given = _with_run_of_map(_given(arguments), {}, simulated=True)
    mode = _choice(given, "mode", "train", "drive")
    if mode == "train" and "from" in given and not is_true(given, "resume"):
        given.setdefault("world", str(Run.open(given["from"]).world_file))
    elif mode == "train" and not is_true(given, "resume"):
        given.setdefault("world", "small")
    lockstep = mode == "train" or "episodes" in given
    clock = {"graph.clock": "lockstep" if lockstep else "real_time"}
    params, path, run = _agent(given, mode, clock, _choice(given, "simulator", "builtin", "gazebo"))
    if run and mode == "train":
        given |= {"simulator": run.simulator, "world": str(run.world_file)}
    simulator = _choice(given, "simulator", "builtin", "gazebo")
    room = load_world(given.get("world") or Run.open(path).world_file, params.robot.radius)
    room.place(np.random.default_rng(0), params.task.start, params.task.goal)
    _require_timed_actions(params)
    values = {"mode": mode, "run": str(path), "world": str(room.path.absolute()), "simulator": simulator}
    return Plan(params, values | _sources(given), _bag(given), room)


def plan_remote(arguments: Mapping[str, str]) -> Plan:
    given = _given(arguments)
    given = _with_run_of_map(given, _build_of_model(given) if "map" in given else {}, simulated=False)
    trains = is_true(given, "resume") or "from" in given
    mode = _choice(given, "mode", *(("train", "drive") if trains else ("drive", "train")))
    is_new = mode == "train" and not is_true(given, "resume")
    params, path, run = _agent(given, mode, _build_of_model(given) if is_new else {}, "none")
    if run and mode == "train" and run.simulator != "robot":
        raise InputError(f"resume: {path} was not learning on a robot")
    params = override(params, {"graph.clock": "real_time"})
    _require_timed_actions(params)
    if params.makes_map and (params.sees_true_pose or params.graph.episodes):
        raise InputError("on a robot, a recipe with a map takes goals, and has no true pose or episodes")
    if not params.makes_map and not ("tracker" in given and "goal" in given):
        raise InputError("tracker and goal: this recipe needs the topic of a true pose, and a goal as X,Y")
    return Plan(params, {"mode": mode, "run": str(path), "simulator": "none"} | _sources(given), _bag(given))


def _with_run_of_map(given: dict[str, str], build: dict[str, Any], simulated: bool) -> dict[str, str]:
    """The run of a user's map is made at the first launch and found again at the next, with its places."""
    if "map" not in given:
        return given
    from srl_nav.recipes import recipe_for
    from srl_nav.sim.world import load_world
    from srl_nav.training.own_map import model_of_map, save_run, world_of_map

    file = Path(given["map"]).expanduser()
    if given.get("mode", "drive") != "drive" or "from" in given:
        raise InputError("map: it is driven on as it is; to add to it, train from:= the run that this makes")
    params = load_params(
        given.get("params", "default"), None, build | _overrides(given) | {"task.frame": "world"}
    )
    require_read(
        _overrides(given).keys() - {"graph.episodes"},
        params,
        Use.GRAPH_TRAIN,
        "builtin" if simulated else "none",
    )
    require_file_read(given.get("params"), params)
    recipe, path = recipe_for(params), Path(given.get("run") or Path("runs", file.stem)).expanduser()
    model = model_of_map(recipe, file)
    if not (path / "run.json").exists():
        radius = params.robot.radius
        world = (
            load_world(given["world"], radius)
            if "world" in given
            else simulated and world_of_map(file, radius)
        )
        save_run(path, recipe, model, world or None)
    elif not _has_map_of(Run.open(path).load_model(), model):
        raise InputError(f"{path}: it holds another map than {file}; name a new folder with run:=")
    return given | {"mode": "drive", "run": str(path)}


def _has_map_of(first: Model, second: Model) -> bool:
    return np.array_equal(first.arrays.get("map.given_surface", []), second.arrays["map.given_surface"])


def _sources(given: Mapping[str, str]) -> dict[str, str]:
    return {key: str(Path(given[key]).expanduser().resolve()) for key in ("from", "places") if key in given}


def _agent(
    given: dict[str, str], mode: str, defaults: dict[str, Any], sim: str
) -> tuple[Params, Path, Run | None]:
    """The parameters, the run's folder, and the run if it exists already."""
    overrides = _overrides(given)
    path, resumes = Path(given["run"]).expanduser() if "run" in given else None, is_true(given, "resume")
    if path is None and (resumes or mode == "drive"):
        raise InputError(f"run: {'driving' if mode == 'drive' else 'resuming'} needs a run folder")
    if mode == "train":
        if "steps" in given or "episodes" in given:
            overrides |= {f"training.{name}": given.get(name, 0) for name in ("steps", "episodes")}
        source, places = (
            Path(given[key]).expanduser() if key in given else None for key in ("from", "places")
        )
        request = Request(
            given.get("world"),
            given.get("params"),
            overrides,
            None if resumes else sim,
            source,
            places,
            Use.GRAPH_TRAIN,
            defaults,
        )
        params, path, run, *_ = request.resumed(path) if resumes and path else request.new_run(path, None)
        if run and run.manifest["status"] == "complete":
            raise InputError(f"resume: {run.path} is complete")
        return params, path.resolve(), run
    if named := [name for name in ("from", "places", "steps", "seed") if name in given]:
        raise InputError(f"{named[0]}: it is for training; to drive, the run and its places.yaml serve")
    run = Run.open(given["run"])
    run.load_annotations()
    own = run.load_model().params.with_graph_of(Params())
    overrides |= {"graph.episodes": given["episodes"]} if "episodes" in given else {}
    in_file = _changes_in(given["params"], own) if "params" in given else {}
    params = override(own, in_file | defaults | overrides)
    # `map:=` has just made the run of these, or has found it again.
    stored, wanted = to_flat(own), to_flat(params)
    require_read(
        [key for key in overrides if "map" not in given or stored[key] != wanted[key]],
        params,
        Use.GRAPH_DRIVE,
        sim,
    )
    return params, run.path.resolve(), run


def _changes_in(name: str, own: Params) -> dict[str, Any]:
    """A file may repeat what the run was trained with, but not change it."""
    path, stored = find_file(name, "params"), to_flat(own)
    values, named = to_flat(load_params(path)), read_values(path)
    # thesis.yaml has other values for some worlds, which the run may have.
    sections = [to_flat(load_params(path, world)) for world in worlds_in(path)]
    for key in named:
        is_repeated = any(each[key] == stored[key] for each in (values, *sections))
        if not (Use.GRAPH_DRIVE.reads(key) or key.startswith("training.") or is_repeated):
            raise InputError(
                f"{path}: {key}: the run was trained with {stored[key]}, and mode:=drive cannot change that"
            )
    return {key: values[key] for key in named if Use.GRAPH_DRIVE.reads(key)}


def _build_of_model(given: Mapping[str, str]) -> dict[str, Any]:
    """What TURTLEBOT3_MODEL implies, for the keys that the parameter file leaves open."""
    if (model := os.environ.get("TURTLEBOT3_MODEL") or "waffle_pi") not in _MODELS:
        raise InputError(f"TURTLEBOT3_MODEL: expected one of {', '.join(_MODELS)}, not {model}")
    build = read_values(find_file(_MODELS[model], "params"))
    own = read_values(find_file(given["params"], "params")) if "params" in given else {}
    return {key: value for key, value in build.items() if key not in own and key.startswith(_BUILD)}


def _given(arguments: Mapping[str, str]) -> dict[str, str]:
    return {key: value for key, value in arguments.items() if value}


def _choice(given: Mapping[str, str], name: str, default: str, other: str) -> str:
    if (value := given.get(name, default)) not in (default, other):
        raise InputError(f"{name}: expected {default} or {other}, not {value}")
    return value


def _overrides(given: Mapping[str, str]) -> dict[str, Any]:
    settings = parse_settings(filter(str.strip, given.get("set", "").split(";")))
    return settings | {key: given[name] for name, key in _KEYS.items() if name in given}


def _bag(given: Mapping[str, str]) -> Path | None:
    bag = Path(given["record"]).expanduser().resolve() if "record" in given else None
    if bag and bag.exists():
        raise InputError(f"record: {bag} already exists")
    return bag


def _require_timed_actions(params: Params) -> None:
    if params.task.action_mode == "setpoint" and params.graph.clock != "lockstep":
        raise InputError("task.action_mode: setpoint actions need a simulator in lockstep")
