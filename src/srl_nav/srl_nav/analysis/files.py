"""Checks a picture's name before the work of drawing it starts."""

from pathlib import Path

from srl_nav.errors import InputError
from srl_nav.storage.atomic import require_writable


def require_picture_path(path: Path, suffixes: tuple[str, ...] = (".png", ".jpg", ".svg", ".pdf")) -> None:
    if path.suffix.lower() not in suffixes:
        raise InputError(f"{path}: the name must end in {' or '.join(suffixes)}")
    if path.is_dir():
        raise InputError(f"{path}: is a folder")
    require_writable(path)
