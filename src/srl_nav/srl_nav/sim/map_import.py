"""Turns a `map_server` map into a world: the outline of the free floor becomes walls."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np
from scipy import ndimage

from srl_nav.errors import InputError
from srl_nav.geometry.poses import from_frame
from srl_nav.mapping.map_server import MapFile, read_cells
from srl_nav.sim.free_space import PLACE_CLEARANCE
from srl_nav.sim.world import World
from srl_nav.sim.world_file import MAX_ITEMS, WorldFile
from srl_nav.yaml_file import validate

_FINEST = 0.02  # m to which an outline is straightened
_PLENTY = 2000  # walls; a map that takes more is smoothed, by each of these widths in turn
_ROUGHNESS = (0.1, 0.2)  # m


def import_map(path: Path, radius: float) -> dict[str, Any]:
    """The content of a world file, in the map's frame. It has been checked as a world."""
    description, _, free = read_cells(path)
    floor, start = _floor_and_start(free, description, radius, path)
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


def _without_nooks(floor: np.ndarray, width: float) -> np.ndarray:
    """SLAM leaves streaks of floor where single beams went. This closes those under `width` cells."""
    side = 2 * round(width / 2) + 1
    opened = cv2.morphologyEx(
        floor.astype(np.uint8), cv2.MORPH_OPEN, np.ones((side, side), np.uint8), borderValue=(0,)
    )
    regions, _ = ndimage.label(opened)
    return regions == np.bincount(regions[regions > 0]).argmax()


def _floor_and_start(
    free: np.ndarray, description: MapFile, radius: float, path: Path
) -> tuple[np.ndarray, list[float]]:
    """The floor around the map's origin, where mapping began, or else around its roomiest spot."""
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
