"""Checks a picture's name before the work of drawing it starts."""

from pathlib import Path

from srl_nav.errors import InputError


def require_picture_path(path: Path, suffixes: tuple[str, ...] = (".png", ".jpg", ".svg", ".pdf")) -> None:
    if path.suffix.lower() not in suffixes:
        raise InputError(f"{path}: the name must end in {' or '.join(suffixes)}")
    path.parent.mkdir(parents=True, exist_ok=True)
