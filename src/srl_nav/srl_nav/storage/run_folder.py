"""The folder that holds one training run. It names no path outside itself, so it can move."""

import csv
import json
import os
import platform
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib import metadata
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from srl_nav.errors import InputError
from srl_nav.params.loading import params_to_yaml, read_values
from srl_nav.params.schema import Params
from srl_nav.storage.annotations import FILE_NAME, NO_ANNOTATIONS, Annotations
from srl_nav.storage.atomic import lock_folder, write_arrays, write_atomically
from srl_nav.storage.migrations import FORMAT_VERSION, known_version, stored_params
from srl_nav.storage.model import Model
from srl_nav.storage.tables import write_csv
from srl_nav.version import __version__

_VERSIONED = ("tensorflow", "keras", "numpy", "numba", "gymnasium")


class SavedWorld(Protocol):
    name: str

    def save(self, folder: Path) -> None: ...


class Run:
    def __init__(self, path: Path, manifest: dict[str, Any]) -> None:
        self.path, self.manifest = path, manifest

    @classmethod
    def create(
        cls,
        path: Path,
        params: Params,
        world: SavedWorld | None,
        sim: str = "builtin",
        start: Model | None = None,
        annotations: Annotations = NO_ANNOTATIONS,
    ) -> "Run":
        """Make the folder, which appears complete or not at all. One that holds anything is refused."""
        require_unused(path)
        versions = {"srl_nav": __version__, "python": platform.python_version()}
        manifest = {
            "format_version": FORMAT_VERSION,
            "status": "training",
            "world": world.name if world else None,
            "sim": sim,
            "seed": params.training.seed,
            "versions": versions | {name: metadata.version(name) for name in _VERSIONED},
        }
        target = path.resolve()
        draft = target.with_name(f".{target.name}.{os.getpid()}.part")
        try:
            draft.mkdir(parents=True)
            (draft / "params.yaml").write_text(params_to_yaml(params), encoding="utf-8")
            if world:
                world.save(draft)
            if start:
                start.save(draft / "start.npz")
            if annotations:
                annotations.save(draft / FILE_NAME)
            cls(draft, manifest).note()
            draft.rename(target)  # fails if another command has filled the folder meanwhile
        except OSError as error:
            raise InputError(f"{path}: cannot be created: {error.strerror}") from None
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        return cls(target, manifest)

    @classmethod
    def open(cls, path: str | os.PathLike[str]) -> "Run":
        file = Path(path).expanduser() / "run.json"
        try:
            manifest = json.loads(file.read_bytes())
        except OSError as error:
            raise InputError(f"{path}: not a run folder: run.json: {error.strerror}") from None
        except ValueError as error:
            raise InputError(f"{file}: damaged: {error}") from None
        known_version(manifest, file)
        if not isinstance(manifest.get("status"), str):
            raise InputError(f"{file}: damaged: status: missing")
        return cls(file.parent, manifest)

    @property
    def world_file(self) -> Path:
        if self.manifest.get("world") is None:
            raise InputError(f"{self.path}: it was not trained in a simulator, so name a world")
        return self.path / "world.yaml"

    @property
    def simulator(self) -> Any:
        """Where its steps come from: builtin, gazebo, robot or bags; or map, if it took none."""
        return self.manifest.get("sim", "builtin")

    def load_params(self) -> Params:
        file = self.path / "params.yaml"
        return stored_params(read_values(file), self.manifest["format_version"], file)

    @property
    def has_model(self) -> bool:
        return (self.path / "model.npz").exists()

    def load_model(self) -> Model:
        if not self.has_model:
            why = self.manifest.get("error", "training stopped before the first fit")
            raise InputError(f"{self.path}: holds no model: {why}")
        return Model.load(self.path / "model.npz")

    def save_model(self, model: Model) -> None:
        model.save(self.path / "model.npz")

    def note(self, **facts: Any) -> None:
        """Add to `run.json`."""
        self.manifest |= facts
        write_atomically(self.path / "run.json", json.dumps(self.manifest, indent=2).encode())

    def load_start(self) -> Model | None:
        """The model that training began from, if any."""
        file = self.path / "start.npz"
        return Model.load(file) if file.exists() else None

    def load_annotations(self) -> Annotations:
        return annotations_at(self.path)

    def save_arrays(self, name: str, arrays: Mapping[str, Any]) -> None:
        write_arrays(self.path / f"{name}.npz", arrays)

    def load_arrays(self, name: str) -> dict[str, np.ndarray]:
        file = self.path / f"{name}.npz"
        try:
            return dict(np.load(file, allow_pickle=False)) if file.exists() else {}
        except Exception as error:  # damage raises something else at each layer of the format
            raise InputError(f"{file}: damaged: {error}") from None

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other trainers out. The lock ends with the process, however that ends."""
        with lock_folder(self.path):
            self.manifest = Run.open(self.path).manifest
            for draft in self.path.glob(".*.part"):  # left by a writer that was killed
                draft.unlink()
            yield

    def write_table(self, name: str, rows: Sequence[Mapping[str, Any]]) -> None:
        if rows:
            write_csv(self.path / f"{name}.csv", rows)

    def read_table(self, name: str) -> list[dict[str, str]]:
        file = self.path / f"{name}.csv"
        return list(csv.DictReader(file.read_text("utf-8").splitlines())) if file.exists() else []


def model_at(path: str | Path) -> Model:
    """The model in a file, or in a run folder."""
    path = Path(path).expanduser()
    return Run.open(path).load_model() if path.is_dir() else Model.load(path)


def annotations_at(path: str | Path) -> Annotations:
    """Those of a run folder, or of the one in which a model's file lies."""
    path = Path(path).expanduser()
    folder = path if path.is_dir() else path.parent
    is_there = (folder / "run.json").exists() and os.path.lexists(folder / FILE_NAME)
    return Annotations.load(folder / FILE_NAME) if is_there else NO_ANNOTATIONS


def require_unused(path: Path) -> None:
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError(f"{path}: already exists; choose another name or remove it")


def unused_path(name: str) -> Path:
    """`runs/NAME`, or the first of `runs/NAME-2` and so on that is free."""
    path, number = Path("runs", name), 1
    while path.exists():
        number += 1
        path = Path("runs", f"{name}-{number}")
    return path
