"""A world's pictures: read from files, or drawn."""

from collections.abc import Mapping
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageColor, ImageOps

from srl_nav.errors import InputError
from srl_nav.sim.world_file import PATTERNS, WorldFile

Pictures = Mapping[str, np.ndarray]
_MAX_SIDE, _PATTERN_SIDE = 1024, 192


def read_pictures(layout: WorldFile, path: Path, given: Pictures) -> dict[str, np.ndarray]:
    pictures: dict[str, np.ndarray] = {}
    for key, look in layout.looks():
        if not (name := look.picture) or name in pictures:
            continue
        if name in given:
            pictures[name] = given[name]
        elif look.texture in PATTERNS:
            pictures[name] = draw_pattern(look.texture, rgb_of(look.color), np.random.default_rng(0))
        else:
            pictures[name] = _read(path.parent / name, f"{path}: {key}")
    return pictures


def rgb_of(colour: str) -> np.ndarray:
    return np.array(ImageColor.getrgb(colour)[:3], float)


def draw_pattern(name: str, colour: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A square picture. Boards and tiles have joints, and stripes and blotches have other colours too."""
    rows, columns = np.indices((_PATTERN_SIDE, _PATTERN_SIDE)) / _PATTERN_SIDE
    palette = np.vstack([colour, colour + rng.uniform(0.2, 1.0) * (rng.uniform(0, 255, (3, 3)) - colour)])
    grain = rng.uniform(0.02, 0.1)
    if name in ("boards", "tiles"):
        count = rng.integers(6, 18) if name == "boards" else rng.choice([2, 4, 6, 10])
        i, across = np.divmod(rows * count, 1)
        stagger = rng.random(count)[i.astype(int)]
        j, along = np.divmod((columns + stagger) % 1 if name == "boards" else columns * count, 1)
        joints = (across < count / _PATTERN_SIDE) | (
            along < (1 if name == "boards" else count) / _PATTERN_SIDE
        )
        tone = rng.normal(1, rng.uniform(0.02, 0.15), (count, count))[i.astype(int), j.astype(int)]
        tone *= 1 + grain * _noise((96, 8) if name == "boards" else (24, 24), rng)
        chequered = name == "tiles" and rng.random() < 0.4
        picture = palette[((i + j) % 2 * chequered).astype(int)] * tone[..., None]
        picture[joints] = colour * rng.choice([0.3, 0.55, 1.4])
    elif name == "carpet":
        picture = (
            colour * (1 + 2 * grain * _noise((128, 128), rng) + grain * _noise((12, 12), rng))[..., None]
        )
    elif name == "stripes":
        bands = rows if rng.random() < 0.6 else np.maximum(abs(rows - 0.5), abs(columns - 0.5))
        picture = palette[rng.integers(4, size=32)[(bands * rng.integers(3, 30)).astype(int)]]
    else:
        picture = palette[np.digitize(_noise((rng.integers(4, 30),) * 2, rng), (-0.6, 0.0, 0.6))]
    return picture.clip(0, 255).astype(np.uint8)


def _noise(cells: tuple, rng: np.random.Generator) -> np.ndarray:
    return cv2.resize(rng.standard_normal(cells), (_PATTERN_SIDE,) * 2, interpolation=cv2.INTER_CUBIC)


def _read(file: Path, source: str) -> np.ndarray:
    try:
        with Image.open(file, formats=("PNG", "JPEG", "BMP", "WEBP")) as stored:
            picture = ImageOps.exif_transpose(stored).convert("RGB")
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        cause = getattr(error, "strerror", None) or "not a readable PNG, JPEG, BMP or WebP picture"
        hint = "" if file.suffix else f"; the built-in patterns are {', '.join(PATTERNS)}"
        raise InputError(f"{source}: {file}: {cause}{hint}") from None
    picture.thumbnail((_MAX_SIDE, _MAX_SIDE))
    return np.array(picture)
