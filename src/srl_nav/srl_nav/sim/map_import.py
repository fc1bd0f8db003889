"""Turns a `map_server` map into a world: the outline of the free floor becomes walls."""

import difflib
from pathlib import Path
from typing import Annotated, Any, Literal

import cv2
import numpy as np
from PIL import Image
from pydantic import Field
from scipy import ndimage

from srl_nav.errors import InputError
from srl_nav.geometry.poses import from_frame
from srl_nav.sim.free_space import PLACE_CLEARANCE
from srl_nav.sim.world import World
from srl_nav.sim.world_file import MAX_ITEMS, WorldFile
from srl_nav.yaml_file import Section, read_mapping, validate

MAX_PIXELS = 25_000_000
_UNKNOWN_GREY = 205
_FINEST = 0.02  # m to which an outline is straightened
_PLENTY = 2000  # walls; a map that takes more is smoothed, by each of these widths in turn
_ROUGHNESS = (0.1, 0.2)  # m
_SPECK = 0.25  # m; a patch of unknown cells this small, with nothing occupied in it, is floor


class MapFile(Section):
    image: str
    resolution: float = Field(ge=0.001, le=1.0)
    origin: tuple[float, float, float]
    negate: bool = False
    occupied_thresh: Annotated[float, Field(ge=0.0, le=1.0)] = 0.65
    free_thresh: Annotated[float, Field(ge=0.0, le=1.0)] = 0.196
    mode: Literal["trinary", "scale", "raw"] = "trinary"


def import_map(path: Path, radius: float) -> dict[str, Any]:
    """The content of a world file, in the map's frame. It has been checked as a world."""
    description = _description(path)
    occupied, free = _cells(path, description)
    floor, start = _floor_and_start(occupied, free, description, radius, path)
    outlines = _outlines(floor, description, _FINEST)
    for roughness in _ROUGHNESS:
        if sum(map(len, outlines)) > _PLENTY:
            outlines = _outlines(
                _without_nooks(floor, roughness / description.resolution), description, roughness / 2
            )
    walls = [
        {"from": first, "to": second, "height": 1.0}
        for outline in outlines
        for first, second in zip(outline, outline[1:] + outline[:1], strict=True)
        if first != second
    ]
    if len(walls) > MAX_ITEMS:
        raise InputError(f"{path}: its outline takes {len(walls):,} walls, past the limit of {MAX_ITEMS:,}")
    content = {"walls": walls, "start": [*start, 0.0]}
    World(validate(WorldFile, content, path), path, radius)
    return content


def _description(path: Path) -> MapFile:
    """As `map_server`, it passes over unknown keys, unless one looks like a key that is missing."""
    content = read_mapping(path)
    absent = MapFile.model_fields.keys() - content.keys()
    kept = {
        key: value
        for key, value in content.items()
        if key in MapFile.model_fields or difflib.get_close_matches(str(key), absent, cutoff=0.85)
    }
    return validate(MapFile, kept | {"mode": str(kept.get("mode", "trinary")).lower()}, path)


def _without_nooks(floor: np.ndarray, width: float) -> np.ndarray:
    """SLAM leaves streaks of floor where single beams went. This closes those under `width` cells."""
    side = 2 * round(width / 2) + 1
    opened = cv2.morphologyEx(
        floor.astype(np.uint8), cv2.MORPH_OPEN, np.ones((side, side), np.uint8), borderValue=(0,)
    )
    regions, _ = ndimage.label(opened)
    return regions == np.bincount(regions[regions > 0]).argmax()


def _cells(path: Path, description: MapFile) -> tuple[np.ndarray, np.ndarray]:
    """Which cells are occupied and which free, indexed by y and then x."""
    file = path.parent / description.image
    try:
        with Image.open(file, formats=("PPM", "PNG", "BMP", "JPEG")) as stored:
            if stored.width * stored.height > MAX_PIXELS:
                raise InputError(f"over the limit of {MAX_PIXELS:,} pixels")
            if stored.mode.startswith("I"):  # 16 bits, which `convert` would clip
                grey, opaque = np.array(stored) / np.float32(257), np.array(True)
            else:
                pixels = np.array(stored.convert("RGBA"))
                grey, opaque = pixels[..., :3].mean(axis=-1, dtype=np.float32), pixels[..., 3] == 255
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        cause = getattr(error, "strerror", None) or "not a readable PGM, PNG, BMP or JPEG picture"
        raise InputError(
            f"{path}: image: {file}: {error if isinstance(error, InputError) else cause}"
        ) from None
    if description.mode == "raw":
        occupancy, known = grey / 100, grey <= 100
    else:
        occupancy = grey / 255 if description.negate else 1 - grey / 255
        # Nav2 saves unknown cells in this grey, along with a threshold that would read them as free.
        known = opaque & (np.rint(grey) != _UNKNOWN_GREY)
    occupied, free = occupancy > description.occupied_thresh, occupancy < description.free_thresh
    return (known & occupied)[::-1], (known & free)[::-1]


def _floor_and_start(
    occupied: np.ndarray, free: np.ndarray, description: MapFile, radius: float, path: Path
) -> tuple[np.ndarray, list[float]]:
    """The floor around the map's origin, where mapping began, or else around its roomiest spot."""
    patches, count = ndimage.label(~free, np.ones((3, 3)))
    sizes, solid = (np.bincount(patches[cells], minlength=count + 1) for cells in (~free, occupied))
    free = free | ((sizes * description.resolution**2 < _SPECK**2) & (solid == 0))[patches]
    padded = np.pad(free, 1).astype(np.uint8)
    room = (
        cv2.distanceTransform(padded, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)[1:-1, 1:-1] - 1
    ) * description.resolution
    needed = max(PLACE_CLEARANCE, radius + 0.1)
    if room.max() < needed:
        raise InputError(f"{path}: no free spot is {needed:g} m from everything; check negate and resolution")
    regions, _ = ndimage.label(room >= needed, np.ones((3, 3)))
    cells = np.argwhere(regions > 0)
    centres = from_frame(description.origin, (cells[:, ::-1] + 0.5) * description.resolution)
    nearest = np.linalg.norm(centres, axis=1).argmin()
    if np.linalg.norm(centres[nearest]) < description.resolution:
        cell, start = cells[nearest], [0.0, 0.0]
    else:
        largest = np.bincount(regions[regions > 0]).argmax()
        best = np.argmax(room[regions > 0] * (regions[regions > 0] == largest))
        cell, start = cells[best], centres[best].round(3).tolist()
    rooms, _ = ndimage.label(free)
    return rooms == rooms[tuple(cell)], start


def _outlines(floor: np.ndarray, description: MapFile, tolerance: float) -> list[list[list[float]]]:
    """Closed polygons along the cells' edges, straightened as far as a staircase of cells needs."""
    # On a grid of half cells, whose even points are the cells' corners, a contour runs along their edges.
    fine = np.zeros(2 * np.array(floor.shape) + 1, np.uint8)
    fine[1::2, 1::2] = floor
    contours, _ = cv2.findContours(cv2.dilate(fine, np.ones((3, 3))), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    half_cell, outlines = description.resolution / 2, []
    for contour in contours:
        corners = cv2.approxPolyDP(contour, max(2.0, tolerance / half_cell), closed=True)[:, 0]
        if (
            len(corners) < 4 and np.ptp(contour[:, 0], axis=0).min() <= 8
        ):  # a leg or a thin wall keeps its width
            corners = cv2.boxPoints(cv2.minAreaRect(contour))
        outlines.append(from_frame(description.origin, corners * half_cell).round(3).tolist())
    return outlines
