"""Maps in and out, as ROS's `map_server` keeps them: a picture, and a YAML file that describes it."""

import difflib
import io
import math
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from PIL import Image
from pydantic import Field
from scipy import ndimage

from srl_nav.errors import InputError
from srl_nav.geometry.grid import Grid
from srl_nav.geometry.poses import from_frame, to_frame
from srl_nav.mapping.map import Map
from srl_nav.mapping.occupancy import CELL, MAX_SPAN, WEIGHT
from srl_nav.storage.atomic import write_atomically
from srl_nav.yaml_file import Section, read_mapping, to_yaml, validate

MAX_PIXELS = 25_000_000
UNKNOWN, FREE, OCCUPIED = -1, 0, 100  # as in a nav_msgs/OccupancyGrid
_UNKNOWN_GREY = 205
_SPECK = 0.25  # m; a patch of unknown cells this small, with nothing occupied in it, is floor
_SLIVER = 0.1  # m of unknown cells that may lie between the floor and a wall
_FAINT = 0.3  # of its strongest neighbour's echoes; such a cell is range noise beside a wall
_DEPTH = 0.01  # m by which a surface lies inside its occupied cell


class MapFile(Section):
    image: str
    resolution: float = Field(ge=0.001, le=1.0)
    origin: tuple[float, float, float]
    negate: bool = False
    occupied_thresh: Annotated[float, Field(ge=0.0, le=1.0)] = 0.65
    free_thresh: Annotated[float, Field(ge=0.0, le=1.0)] = 0.196
    mode: Literal["trinary", "scale", "raw"] = "trinary"


def read_cells(path: Path) -> tuple[MapFile, np.ndarray, np.ndarray]:
    """Which cells are occupied and which free, indexed by y and then x."""
    description = _description(path)
    occupied, free = _cells(path, description)
    patches, count = ndimage.label(~free, np.ones((3, 3)))
    sizes, solid = (np.bincount(patches[cells], minlength=count + 1) for cells in (~free, occupied))
    free = free | ((sizes * description.resolution**2 < _SPECK**2) & (solid == 0))[patches]
    return description, occupied, free


def read_map(path: Path, lidar: tuple[float, float]) -> Map:
    """In the file's own frame."""
    description, occupied, free = read_cells(path)
    if not (free.any() and occupied.any()):
        raise InputError(
            f"{path}: it shows no {'walls' if free.any() else 'floor'}; check negate and the thresholds"
        )
    cells = np.argwhere(free | occupied)[:, ::-1]
    (left, low), (right, high) = description.resolution * np.array([cells.min(axis=0), cells.max(axis=0) + 1])
    corners = from_frame(description.origin, [(left, low), (left, high), (right, low), (right, high)])
    if np.ptp(corners, axis=0).max() > MAX_SPAN - 5 or np.abs(corners).max() > 1e4:
        raise InputError(
            f"{path}: a map may span {MAX_SPAN - 5:.0f} m, within 10 km of zero; check resolution"
        )
    points = Grid.covering(np.floor(corners / CELL) * CELL, CELL, margin=CELL).centres().reshape(-1, 2)
    pixels = to_frame(description.origin, points)[:, ::-1].T / description.resolution - 0.5
    floor = points[ndimage.map_coordinates(free, pixels, order=0, mode="grid-constant")]
    surface, views = _faces(description, occupied, free)
    return Map(lidar, given_surface=surface, given_views=views, given_floor=floor)


def occupancy_values(grid: Grid, surface: np.ndarray, known: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The cells by y and then x, and the outer corner of the first."""
    values = np.where(known, FREE, UNKNOWN).astype(np.int8)
    values[grid.index(surface)] = OCCUPIED
    return values.T, grid.origin - grid.cell / 2


def picture_of(path: Path) -> Path:
    return path.with_suffix(".pgm")


def write_map(place: Map, path: Path) -> None:
    points, weights = place.surfaces.points, place.occupancy.sums[..., WEIGHT]
    is_main = weights > _FAINT * ndimage.maximum_filter(weights, 3)
    values, corner = occupancy_values(place.grid, points[is_main[place.grid.index(points)]], place.known)
    grey, picture = np.select([values == FREE, values == OCCUPIED], [254, 0], _UNKNOWN_GREY), io.BytesIO()
    Image.fromarray(grey[::-1].astype(np.uint8)).save(picture, "PPM")
    description = MapFile(image=picture_of(path).name, resolution=CELL, origin=(*corner.round(4), 0.0))
    write_atomically(picture_of(path), picture.getvalue())
    write_atomically(path, to_yaml(description.model_dump(mode="json") | {"negate": 0}).encode())


def _faces(description: MapFile, occupied: np.ndarray, free: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Points on the sides of occupied cells that face the floor, and the way that each faces."""
    size, points, views = description.resolution, [], []
    is_open = np.pad(ndimage.binary_dilation(free, iterations=math.ceil(_SLIVER / size), mask=~occupied), 1)
    cells, count = np.argwhere(occupied)[:, ::-1], math.ceil(size / CELL)
    for side in np.array([(1, 0), (-1, 0), (0, 1), (0, -1)]):
        middles = (cells[is_open[tuple((cells + side + 1).T[::-1])]] + 0.5 + side / 2) * size - _DEPTH * side
        for along in (np.arange(count) + 0.5) / count - 0.5:
            points.append(from_frame(description.origin, middles + along * size * side[::-1]))
            views.append(np.tile(from_frame((0, 0, description.origin[2]), side), (len(middles), 1)))
    return np.concatenate(points), np.concatenate(views)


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


def _cells(path: Path, description: MapFile) -> tuple[np.ndarray, np.ndarray]:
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
