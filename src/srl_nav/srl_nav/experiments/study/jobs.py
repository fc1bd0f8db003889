"""Expands a study into its runs. Every one is checked before any starts."""

import hashlib
import itertools
import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from srl_nav.errors import InputError
from srl_nav.experiments.study.study_file import MAX_RUNS, Scoring, StudyFile, Variant
from srl_nav.params.loading import dotted, load_params, override
from srl_nav.params.relevance import Use, require_file_read, require_read, unread_because
from srl_nav.params.schema import Params
from srl_nav.params.toy import ToyParams
from srl_nav.sim.world import World, load_world, world_name
from srl_nav.yaml_file import find_file, read_mapping, validate

_ANY_GOAL = {"task.start": "random", "task.goal": "random"}


class Recorded:
    def __init__(self, steps: dict[str, np.ndarray]) -> None:
        self.steps, self.digest = (
            steps,
            hashlib.sha256(b"".join(map(np.ndarray.tobytes, steps.values()))).digest(),
        )


@dataclass(frozen=True)
class Job:
    """It names no file, so that another machine can run it."""

    cell: str
    seed: int
    params: Params | ToyParams
    world: World | None = None
    sim: Any = "builtin"
    scorings: Mapping[str, Scoring] = field(default_factory=dict)
    source: "Job | None" = None
    offline: bool = False
    recorded: "Recorded | None" = None  # the drive of an offline job, unless it is simulated

    def folder_in(self, runs: Path) -> Path:
        """Named by its variant, unless another study has made the same run already."""
        name = re.sub(r"[^\w=,.]+", "_", self.cell.replace(", ", ","), flags=re.ASCII).strip("._")[:100]
        return next(runs.glob(f"*{self.key}"), runs / f"{name}-{self.key}")

    @cached_property
    def key(self) -> str:
        """Equal for equal work, so that studies share the runs that they have in common."""
        scorings = {name: scoring.model_dump() for name, scoring in self.scorings.items()}
        work = [self.seed, self.params.model_dump(), self.sim, scorings, self.source and self.source.key]
        digest = hashlib.sha256(repr(work).encode())
        digest.update(b"offline" * self.offline + (self.recorded.digest if self.recorded else b""))
        if self.world:
            digest.update(
                self.world.layout.model_dump_json().encode()
                + b"".join(map(np.ndarray.tobytes, self.world.pictures.values()))
            )
        return f"seed{self.seed}-{digest.hexdigest()[:12]}"


def load_study(name: str | Path) -> tuple[StudyFile, Path]:
    path = find_file(name, "studies")
    return validate(StudyFile, read_mapping(path), path), path


def plan_study(study: StudyFile, path: Path, seeds: int | None, overrides: Mapping[str, Any]) -> list[Job]:
    """A run comes after the one whose encoder it needs."""
    _require_keys_of_kind(study, path)
    chosen = seeds or study.seeds
    numbers = range(chosen) if isinstance(chosen, int) else list(dict.fromkeys(chosen))
    variants = study.variants or {"": Variant()}
    count = len(numbers) * len(variants) * math.prod(map(len, study.grid.values()))
    if count > MAX_RUNS:
        raise InputError(f"{path}: it makes {count:,} runs, past the limit of {MAX_RUNS:,}")
    jobs: dict[tuple, Job] = {}
    worlds = cache(_world)
    for (label, variant), values in itertools.product(
        variants.items(), itertools.product(*study.grid.values())
    ):
        point = dict(zip(study.grid, values, strict=True))
        cell = ", ".join(filter(None, [label, *(f"{key}={value}" for key, value in point.items())])) or "all"
        try:
            settings = dotted(study.set) | dotted(variant.set) | point | dict(overrides)
            for seed in numbers:
                job = _job(study, variant, dict(settings), cell, seed, path.parent, worlds)
                if variant.encoder_from is not None:
                    if not (source := jobs.get((variant.encoder_from, repr(values), seed))):
                        raise InputError(f"encoder_from: {variant.encoder_from} is not an earlier variant")
                    job = replace(job, source=source)
                jobs[label, repr(values), seed] = job
        except InputError as error:
            raise InputError(f"{path}: {cell}: {error}") from None
    shared = [*dotted(study.set), *study.grid, *overrides]
    for owner, keys in [(None, shared), *((label, dotted(each.set)) for label, each in variants.items())]:
        _require_read_by_one(keys, [job for place, job in jobs.items() if owner in (None, place[0])], path)
    planned = list(jobs.values())
    if study.bags:
        from srl_nav.experiments.study.recorded import steps_in_bags

        params = planned[0].params
        assert isinstance(params, Params)
        recorded = Recorded(
            steps_in_bags([path.parent / Path(bag).expanduser() for bag in study.bags], params, print)
        )
        planned = [replace(job, recorded=recorded) for job in planned]
    return planned


def _require_keys_of_kind(study: StudyFile, path: Path) -> None:
    unread = {
        "turtlebot3": {"bags"},
        "offline": {"encoder_from", "sim"},
        "toy": {"world", "bags", "params", "sim", "score", "goal", "encoder_from"},
    }[study.kind]
    given = study.model_fields_set.union(*(each.model_fields_set for each in study.variants.values()))
    if given & unread:
        raise InputError(f"{path}: {min(given & unread)}: it is not read by a study of the kind {study.kind}")


def _require_read_by_one(keys: Iterable[str], jobs: list[Job], path: Path) -> None:
    """A setting for several methods need not be read by each."""
    for key in keys:
        readers = [
            unread_because(key, job.params, Use.COMPARE if job.offline else Use.TRAIN, job.sim)
            for job in jobs
            if isinstance(job.params, Params) and "." in key
        ]
        if readers and all(readers):
            raise InputError(f"{path}: {key}: it is not read by {readers[0]}; leave it out")


def _job(
    study: StudyFile,
    variant: Variant,
    settings: dict[str, Any],
    cell: str,
    seed: int,
    folder: Path,
    worlds: Any,
) -> Job:
    if study.kind == "toy":
        return Job(cell, seed, validate(ToyParams, settings, "set"))
    if "training.seed" in settings:
        raise InputError("training.seed: give the seeds with `seeds`")
    named, offline = settings.pop("world", variant.world or study.world), study.kind == "offline"
    world = None if study.bags and not named else _beside(folder, named or "small")
    recipe, name = (
        _beside(folder, settings.pop("params", variant.params or study.params)),
        world and world_name(world),
    )
    params = load_params(recipe, name, settings | {"training.seed": seed} | (_ANY_GOAL if offline else {}))
    require_file_read(recipe, params, name)
    if offline and params.makes_map:
        raise InputError(f"representation.method: the comparison has no map, which {params.recipe} needs")
    for label, scoring in study.score.items():
        changed = override(params, dotted(scoring.set), f"score.{label}")
        if any(not key.startswith("sim.") for key in dotted(scoring.set)):
            raise InputError(f"score.{label}: the agent is trained by then, so only sim.* can change")
        require_read(dotted(scoring.set), changed, Use.EVAL, scoring.sim)
    room = worlds(world, params.robot.radius, variant.goal) if world else None
    return Job(cell, seed, params, room, study.sim, study.score, offline=offline)


def _beside(folder: Path, name: Any) -> str:
    """A file is sought beside the study; anything else is a shipped name."""
    return str(folder / str(name)) if (folder / str(name)).is_file() else str(name)


def _world(name: str, radius: float, goal: tuple[float, float] | None) -> World:
    world = load_world(name, radius)
    return World(world.layout.model_copy(update={"goal": goal}), world.path, radius) if goal else world
