"""Refuses a setting that nothing would read, so that no result is credited to it."""

from collections.abc import Iterable, Iterator, Mapping
from enum import Enum
from functools import cache
from pathlib import Path
from typing import Any

from srl_nav.errors import InputError
from srl_nav.params.loading import load_params, read_sections, to_flat, worlds_in
from srl_nav.params.priors import THESIS, THESIS_PRIORS
from srl_nav.params.schema import Params
from srl_nav.yaml_file import DATA, find_file


def _keys(group: str, names: str) -> tuple[str, ...]:
    return tuple(f"{group}.{name}" for name in names.split())


_REWARDS = _keys("task", "reward reward_scale goal_reward crash_reward max_steps")
_FOUR = _keys("representation", "pairing similar_reward different_reward") + tuple(
    f"representation.{name}_weight" for name in THESIS_PRIORS
)
_EXTRAS = _keys("representation", "extra_priors extra_weight sequence")
_DESCENT = _keys("representation", "learning_rate batches batch_size")
_PRIORS = (*_FOUR, *_EXTRAS, *_keys("representation", "priors l2"))
_SCHEDULE = _keys("representation", "updates update_every stabilise") + _keys("policy", "reencode")
_BUILD = _keys("representation", "network state_size")
_BUDGET = _keys("representation", "updates batches")
_FITTING = (*_PRIORS, *_DESCENT, *_SCHEDULE, "representation.buffer")
_PRACTICE = _keys("practice", "hidden updates gamma margin")
_ONLINE = _keys("policy", "epsilon buffer average_episodes reencode") + _keys(
    "representation", "update_every buffer frozen"
)
_RANDOM_ACTIONS = _keys("policy", "max_repeat lidar_aid")
_NO_RUN = ("graph.", "guard.", *_PRACTICE, "policy.offline_updates", "motion.refit_every", "sim.randomise")
_LENGTH = _keys("training", "steps episodes save_every check_every check_episodes")
_SENSING = ("representation.sensors", "representation.method", "navigation.low_things")


class Use(Enum):
    """Each has its name, the keys that it does not read, and those among them that it does after all.

    What a run stores for driving, or a model for `fit-policy`, counts as read. A dot ends a whole group.
    """

    TRAIN = "train", ("graph.", "guard.", *_PRACTICE, "policy.offline_updates"), ()
    FIT_ENCODER = "fit-encoder", (*_NO_RUN, *_ONLINE, *_RANDOM_ACTIONS, *_LENGTH), ("policy.offline_updates",)
    FIT_POLICY = "fit-policy", (*FIT_ENCODER[1], "representation.", "motion."), ("policy.offline_updates",)
    COMPARE = (
        "the comparison",
        (
            *_NO_RUN,
            *_ONLINE,
            *_LENGTH,
            "policy.n_step",
            "representation.stabilise",
            "task.start",
            "task.goal",
        ),
        ("policy.offline_updates", "training.steps"),
    )
    COLLECT = (
        "collect",
        ("",),
        (
            "robot.",
            "sim.",
            "task.",
            "training.seed",
            *_SENSING,
            *_RANDOM_ACTIONS,
            "navigation.margin",
            "navigation.latency",
        ),
    )
    PRACTICE = (
        "train-policy",
        ("",),
        ("robot.", *_PRACTICE, "training.seed", "navigation.margin", "navigation.latency"),
    )
    EVAL = "eval, as the agent is trained", ("",), ("sim.", "navigation.", "task.start", "task.goal")
    GRAPH_TRAIN = "mode:=train", (*_PRACTICE, "policy.offline_updates", "graph.episodes"), ()
    GRAPH_DRIVE = "mode:=drive, as the agent is trained", ("",), (*EVAL[2], "graph.", "guard.")
    ROBOT = "the robot's own nodes", ("",), ("robot.", "guard.", "graph.command_timeout", *_SENSING)

    def reads(self, key: str) -> bool:
        return _among(key, self.value[2]) or not _among(key, self.value[1])


def unread_because(key: str, params: Params, use: Use | None = None, sim: str = "builtin") -> str:
    """Who does not read it; empty if it is read. `sim` is builtin, gazebo or none."""
    if use and not use.reads(key):
        return use.value[0]
    rules = (*_by_recipe(params, use), *(_by_simulator(params, use, sim) if use else ()))
    return next((reader for keys, reader in rules if _among(key, keys)), "")


def require_read(keys: Iterable[str], params: Params, use: Use, sim: str = "builtin") -> None:
    """For settings that were given for this one command."""
    for key in keys:
        if reader := unread_because(key, params, use, sim):
            raise InputError(f"{key}: it is not read by {reader}; leave it out")


def require_file_read(name: str | Path | None, params: Params, world: str | None = None) -> None:
    """One file may serve every command, so only its recipe counts. A run's own file is taken as it is."""
    path = find_file(name or "default", "params")
    if not (path.parent / "run.json").exists():
        require_values_read(read_sections(path, world), [params, load_params(path, world)], f"{path}: ")


def require_values_read(values: Mapping[str, Any], readers: list[Params], source: str) -> None:
    """A value that a shipped file has may just have been copied along."""
    for key, value in values.items():
        reasons = [unread_because(key, params) for params in readers]
        if all(reasons) and not any(value == shipped.get(key) for shipped in _shipped_values()):
            raise InputError(f"{source}{key}: it is not read by {reasons[0]}; leave it out")


def _by_recipe(params: Params, use: Use | None) -> Iterator[tuple[tuple[str, ...], str]]:
    settings = params.representation
    method, recipe = f"representation.method={settings.method}", f"the {params.recipe} recipe"
    if not params.makes_map:
        yield ("motion.", "navigation.", "practice.policy", *_PRACTICE), method
        yield (
            {
                "ground_truth": (*_BUILD, *_FITTING, "representation.frozen"),
                "end_to_end": tuple(key for key in _FITTING if use is not Use.COMPARE or key not in _BUDGET),
                "untrained": (*_PRIORS, *_DESCENT),
                "pca": (*_PRIORS, *_DESCENT, "representation.network"),
                "autoencoder": _PRIORS,
            }.get(settings.method, ()),
            method,
        )
        if all(each.name != THESIS for each in settings.chosen_priors):
            yield _FOUR, f"representation.priors={settings.priors}"
    else:
        yield ("policy.", *_REWARDS, *_BUILD, "training.check_every"), recipe
        yield tuple(key for key in _FITTING if key not in _EXTRAS), recipe
        if params.recipe == "classical":
            yield ("practice.policy", *_PRACTICE, "navigation.low_things"), recipe
        if settings.method != "motion":
            yield (*_EXTRAS, "motion.batches", "motion.refit_effort"), method
        if "camera" not in settings.sensors:
            yield (
                (*_EXTRAS, "motion.batches", "motion.refit_effort", "navigation.low_things"),
                f"{recipe} with no camera",
            )
    if settings.frozen:
        yield (*_FITTING, "motion.batches", "motion.refit_effort"), "a frozen encoder"
    if settings.extra_priors == "none":
        yield ("representation.extra_weight",), "a run with no extra priors"
    if all(each.name == THESIS for each in settings.chosen_priors) and settings.network == "thesis":
        yield ("representation.sequence",), "these priors"


def _by_simulator(params: Params, use: Use, sim: str) -> Iterator[tuple[tuple[str, ...], str]]:
    if sim == "none":
        yield ("sim.", "graph.wait_for_learner"), "a real robot"
    else:
        yield _keys("graph", "goal reset"), "a simulator"
    if params.sim.randomise != "none" and (sim != "builtin" or use not in (Use.TRAIN, Use.GRAPH_TRAIN)):
        yield ("sim.randomise",), "anything but training in the built-in simulator"
    if params.sim.heading != "gyro":
        yield ("sim.gyro_drift",), "sim.heading=wheels"
    if use is Use.GRAPH_TRAIN and params.training.check_episodes and (sim != "builtin" or params.makes_map):
        yield _keys("training", "check_every check_episodes"), "this graph, which makes no checks"


def _among(key: str, keys: tuple[str, ...]) -> bool:
    return any(key == each or (not each.rpartition(".")[2] and key.startswith(each)) for each in keys)


@cache
def _shipped_values() -> list[dict[str, Any]]:
    thesis = DATA / "params" / "thesis.yaml"
    return [to_flat(Params()), *(read_sections(thesis, world) for world in worlds_in(thesis))]
