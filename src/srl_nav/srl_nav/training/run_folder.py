"""The folder that holds one training run. It names no path outside itself, so it can move."""

import csv
import fcntl
import io
import json
import os
import platform
import shutil
from collections.abc import Mapping, Sequence
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

import srl_nav
from srl_nav.errors import InputError
from srl_nav.params.loading import load_params, params_to_yaml
from srl_nav.params.schema import Params
from srl_nav.training.atomic import write_atomically
from srl_nav.training.model import FORMAT_VERSION, Model, require_known_format

if TYPE_CHECKING:
    from srl_nav.sim.world import World

_VERSIONED = ("tensorflow", "keras", "numpy", "numba", "gymnasium")


class Run:
    def __init__(self, path: Path, manifest: dict[str, Any]) -> None:
        self.path, self.manifest = path, manifest

    @classmethod
    def create(cls, path: Path, params: Params, world: "World | None") -> "Run":
        """Make the folder, which appears complete or not at all. One that holds anything is refused."""
        require_unused(path)
        versions = {"srl_nav": srl_nav.__version__, "python": platform.python_version()}
        manifest = {
            "format_version": FORMAT_VERSION,
            "status": "training",
            "world": world.path.stem if world else None,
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
        require_known_format(manifest, file)
        return cls(file.parent, manifest)

    @property
    def world_file(self) -> Path:
        if self.manifest.get("world") is None:
            raise InputError(f"{self.path}: it was not trained in a simulator, so name a world")
        return self.path / "world.yaml"

    def load_params(self) -> Params:
        return load_params(self.path / "params.yaml")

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

    def save_drive(self, arrays: Mapping[str, Any]) -> None:
        content = io.BytesIO()
        np.savez(content, **arrays)
        write_atomically(self.path / "drive.npz", content.getvalue())

    def load_drive(self) -> dict[str, np.ndarray]:
        file = self.path / "drive.npz"
        return dict(np.load(file, allow_pickle=False)) if file.exists() else {}

    def lock(self) -> int:
        """Keep other trainers out until the returned descriptor is closed, or the process dies."""
        descriptor = os.open(self.path, os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(descriptor)
            raise InputError(f"{self.path}: another process is training into it") from None
        return descriptor

    def write_table(self, name: str, rows: Sequence[Mapping[str, Any]]) -> None:
        if rows:
            text = io.StringIO()
            table = csv.DictWriter(text, list(dict.fromkeys(key for row in rows for key in row)))
            table.writeheader()
            table.writerows(rows)
            write_atomically(self.path / f"{name}.csv", text.getvalue().encode())

    def read_table(self, name: str) -> list[dict[str, str]]:
        file = self.path / f"{name}.csv"
        return list(csv.DictReader(file.read_text("utf-8").splitlines())) if file.exists() else []


def model_at(path: str | Path) -> Model:
    """The model in a file, or in a run folder."""
    path = Path(path).expanduser()
    return Run.open(path).load_model() if path.is_dir() else Model.load(path)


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
