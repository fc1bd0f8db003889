"""All that training needs to go on, in one file. The one before it is kept in case that is damaged."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from srl_nav.errors import InputError
from srl_nav.params.schema import Params
from srl_nav.storage.atomic import write_arrays
from srl_nav.storage.migrations import FORMAT_VERSION, known_version, stored_arrays

Arrays = dict[str, np.ndarray]
_NAMES = ("checkpoint.npz", "checkpoint.previous.npz")


def packed(facts: Any) -> np.ndarray:
    """Plain Python values as an array."""
    return np.frombuffer(json.dumps(facts).encode(), np.uint8)


def unpacked(array: np.ndarray) -> Any:
    return json.loads(array.tobytes())


def prefixed(prefix: str, arrays: Mapping[str, np.ndarray]) -> Arrays:
    return {f"{prefix}/{name}": array for name, array in arrays.items()}


def under(prefix: str, arrays: Mapping[str, np.ndarray]) -> Arrays:
    """The reverse of `prefixed`."""
    parts = ((*name.partition("/"), array) for name, array in arrays.items())
    return {rest: array for first, _, rest, array in parts if first == prefix}


def save_checkpoint(folder: Path, arrays: Mapping[str, Any]) -> None:
    newest, previous = (folder / name for name in _NAMES)
    write_arrays(newest, {**arrays, "format_version": FORMAT_VERSION}, keep_as=previous)


def load_checkpoint(folder: Path, params: Params, say: Callable[[str], None]) -> Arrays | None:
    """The newest that is whole, or None if the run has not come that far."""
    damaged: list[Path] = []
    for path in filter(Path.exists, (folder / name for name in _NAMES)):
        try:
            with path.open("rb") as file:
                arrays = dict(np.load(file, allow_pickle=False))
            unpacked(arrays["tables"])
        except Exception:  # damage raises something else at each layer of the format
            damaged.append(path)
            continue
        for newer in damaged:
            say(f"{newer} is damaged; continuing from {path.name}")
            newer.replace(folder / "checkpoint.damaged.npz")  # or the next save would keep it as the spare
        return _migrated(arrays, params, path)
    if damaged:
        names = " and ".join(path.name for path in damaged)
        raise InputError(f"{folder}: {names}: damaged; remove to train from step 0, or start --from this run")
    return None


def _migrated(arrays: Arrays, params: Params, source: Path) -> Arrays:
    version = known_version({"format_version": int(arrays.get("format_version", 1))}, source)
    learner = under("learner", arrays)
    for part in ("model", "average"):
        if model := under(part, learner):
            arrays = {
                name: array for name, array in arrays.items() if not name.startswith(f"learner/{part}/")
            }
            arrays |= prefixed(f"learner/{part}", stored_arrays(model, params, version))
    return arrays


def remove_checkpoints(folder: Path) -> None:
    for name in _NAMES:
        (folder / name).unlink(missing_ok=True)
