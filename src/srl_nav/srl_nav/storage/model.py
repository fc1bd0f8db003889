"""A matched encoder and Q-network as plain arrays, and their file. Loading runs no code from it."""

import hashlib
import io
import json
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from srl_nav.errors import FitError, InputError
from srl_nav.params.loading import to_flat
from srl_nav.params.schema import Params
from srl_nav.storage.atomic import write_atomically
from srl_nav.storage.migrations import FORMAT_VERSION, known_version, stored_arrays, stored_params

_MAX_BYTES = 1_000_000_000


@dataclass(frozen=True)
class Model:
    params: Params
    arrays: Mapping[str, np.ndarray]

    @cached_property
    def id(self) -> str:
        """Equal for equal weights."""
        digest = hashlib.sha256()
        for name in sorted(self.arrays):
            digest.update(name.encode() + self.arrays[name].tobytes())
        return digest.hexdigest()[:12]

    @property
    def has_policy(self) -> bool:
        """False for a model from `fit-encoder`."""
        return "q.out.kernel" in self.arrays

    @property
    def policy(self) -> dict[str, np.ndarray]:
        return {name: array for name, array in self.arrays.items() if name.startswith("q.")}

    def driving_as(self, params: Params) -> "Model":
        """With their `navigation` settings, which nothing was fitted to."""
        return Model(self.params.model_copy(update={"navigation": params.navigation}), self.arrays)

    def encoder_only(self) -> "Model":
        return Model(
            self.params, {name: array for name, array in self.arrays.items() if not name.startswith("q.")}
        )

    @property
    def is_finite(self) -> bool:
        return all(np.isfinite(array).all() for array in self.arrays.values())

    @contextmanager
    def being_read(self) -> Iterator[None]:
        """Words whatever the arrays make a reader raise."""
        try:
            yield
        except (KeyError, ValueError, IndexError, TypeError, FitError) as error:
            cause = " ".join(str(error).split())
            raise InputError(f"model {self.id}: its arrays do not fit its parameters: {cause}") from None

    def to_bytes(self) -> bytes:
        if not self.is_finite:
            raise FitError("training gave weights that are not finite; the last good model is kept")
        header = json.dumps({"format_version": FORMAT_VERSION, "params": to_flat(self.params)})
        content = io.BytesIO()
        np.savez(content, header=np.array(header), **self.arrays)
        return content.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes, source: str | Path) -> "Model":
        try:
            if sum(entry.file_size for entry in zipfile.ZipFile(io.BytesIO(content)).infolist()) > _MAX_BYTES:
                raise ValueError(f"it unpacks to over {_MAX_BYTES:,} bytes")
            arrays = dict(np.load(io.BytesIO(content), allow_pickle=False))
            header = json.loads(str(arrays.pop("header")))
            numeric = all(array.dtype.kind in "fiub" for array in arrays.values())
            values = dict(header["params"]) if header["format_version"] <= FORMAT_VERSION else {}
        except Exception as error:  # damage raises something else at each layer of the format
            raise InputError(f"{source}: damaged, or not a model: {error}") from None
        version = known_version(header, source)
        params = stored_params(values, version, source)
        if not numeric or not cls(params, arrays).is_finite:
            raise InputError(f"{source}: damaged: its weights are not all finite numbers")
        with cls(params, arrays).being_read():
            return cls(params, stored_arrays(arrays, params, version))

    def save(self, path: Path) -> None:
        write_atomically(path, self.to_bytes())

    @classmethod
    def load(cls, path: Path) -> "Model":
        try:
            if path.stat().st_size > _MAX_BYTES or not path.is_file():
                raise InputError(f"{path}: not a model: it must be a file of at most {_MAX_BYTES:,} bytes")
            return cls.from_bytes(path.read_bytes(), path)
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from None
