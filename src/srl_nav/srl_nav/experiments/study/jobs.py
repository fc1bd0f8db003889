"""Expands a study into its runs. Every one is checked before any starts."""

import hashlib
import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from srl_nav.errors import InputError
from srl_nav.experiments.study.study_file import MAX_RUNS, Scoring, StudyFile, Variant
from srl_nav.params.loading import dotted, load_params, override
from srl_nav.params.schema import Params
from srl_nav.params.toy import ToyParams
from srl_nav.sim.world import World, load_world, world_name
from srl_nav.yaml_file import find_file, read_mapping, validate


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

    @cached_property
    def key(self) -> str:
        """Equal for equal work, so that studies share the runs that they have in common."""
        scorings = {name: scoring.model_dump() for name, scoring in self.scorings.items()}
        work = [self.seed, self.params.model_dump(), self.sim, scorings, self.source and self.source.key]
        digest = hashlib.sha256(repr(work).encode())
        if self.world:
            digest.update(
                self.world.layout.model_dump_json().encode()
                + b"".join(map(np.ndarray.tobytes, self.world.pictures.values()))
            )
        return f"seed{self.seed}-{digest.hexdigest()[:12]}"


def plan_study(name: str, seeds: int | None, overrides: Mapping[str, Any]) -> list[Job]:
    """A run comes after the one whose encoder it needs."""
    path = find_file(name, "studies")
    study = validate(StudyFile, read_mapping(path), path)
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
    return list(jobs.values())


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
    world = _beside(folder, settings.pop("world", variant.world or study.world))
    recipe = _beside(folder, settings.pop("params", variant.params or study.params))
    params = load_params(recipe, world_name(world), settings | {"training.seed": seed})
    for name, scoring in study.score.items():
        if any(not key.startswith("sim.") for key in dotted(scoring.set)):
            raise InputError(f"score.{name}: the agent is trained by then, so only sim.* can change")
        override(params, dotted(scoring.set), f"score.{name}")
    return Job(cell, seed, params, worlds(world, params.robot.radius, variant.goal), study.sim, study.score)


def _beside(folder: Path, name: Any) -> str:
    """A file is sought beside the study; anything else is a shipped name."""
    return str(folder / str(name)) if (folder / str(name)).is_file() else str(name)


def _world(name: str, radius: float, goal: tuple[float, float] | None) -> World:
    world = load_world(name, radius)
    return World(world.layout.model_copy(update={"goal": goal}), world.path, radius) if goal else world
