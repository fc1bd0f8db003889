"""The leaderboard's study, for other methods, worlds or bags."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from srl_nav.errors import InputError
from srl_nav.experiments.study.jobs import Job, load_study, plan_study
from srl_nav.experiments.study.study_file import Variant
from srl_nav.params.loading import dotted, load_params
from srl_nav.params.relevance import Use, require_file_read, unread_because
from srl_nav.params.schema import Params
from srl_nav.plugins import require_priors


def plan_comparison(
    methods: Sequence[str],
    worlds: Sequence[str],
    bags: Sequence[Path],
    recipe: str,
    seeds: int | None,
    overrides: Mapping[str, Any],
) -> list[Job]:
    if named := overrides.keys() & {"representation.method", "representation.priors"}:
        raise InputError(f"{min(named)}: it would make every row alike; name the methods as arguments")
    if bags and len(worlds) > 1:
        raise InputError("--world: bags are from one place")
    study, _ = load_study("leaderboard")
    names = ["ground_truth", *methods, "untrained"] if methods else list(study.variants)
    variants = {
        name: study.variants.get(name) or Variant(set={"representation.priors": name}) for name in names
    }
    shared = dotted(study.set)
    if recipe != "default":
        require_file_read(recipe, load_params(recipe, None, {"representation.method": "priors"}))
    readers = [
        load_params(recipe, None, shared | dotted(each.set) | dict(overrides)) for each in variants.values()
    ]
    require_priors(choice for params in readers for choice in params.representation.chosen_priors)
    changes = {
        "set": {key: value for key, value in shared.items() if _is_read(key, readers)},
        "params": recipe,
        "variants": variants,
        "bags": list(map(str, bags)),
        "grid": {"world": list(worlds)} if worlds else {} if bags else study.grid,
    }
    return plan_study(study.model_copy(update=changes), Path("compare"), seeds, overrides)


def _is_read(key: str, readers: list[Params]) -> bool:
    return not all(unread_because(key, params, Use.COMPARE) for params in readers)
