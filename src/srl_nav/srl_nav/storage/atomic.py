"""A file is replaced whole or not at all, and a folder has one writer."""

import fcntl
import os
import tempfile
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from srl_nav.errors import InputError, SrlNavError


@contextmanager
def _replacing(path: Path, keep_as: Path | None = None) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is on disk."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if keep_as and path.exists():
            path.replace(keep_as)
        draft.replace(path)
    except OSError as error:
        raise SrlNavError(f"{path}: cannot be written: {error.strerror}") from None
    finally:
        with suppress(OSError):
            draft.unlink()


def require_writable(path: Path) -> None:
    """Make its folder and try a file there, so that no long work ends in a failed write."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=path.parent, buffering=0) as file:
            file.write(b"?")
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from None


def write_atomically(path: Path, content: bytes) -> None:
    with _replacing(path) as file:
        file.write(content)


def write_arrays(path: Path, arrays: Mapping[str, Any], keep_as: Path | None = None) -> None:
    """An .npz file. On a full disk, NumPy 1.x's own `savez` leaves a traceback."""
    with _replacing(path, keep_as) as file, zipfile.ZipFile(file, "w") as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as entry:
                np.save(entry, array, allow_pickle=False)


@contextmanager
def lock_folder(folder: Path) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"{folder}: another process is training into it") from None
        yield
    finally:
        os.close(descriptor)
