"""Random furnished homes of several rooms, with loops, doors, table legs and mostly white walls."""

import itertools
import math
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from srl_nav.geometry.poses import from_frame
from srl_nav.params.schema import RobotParams
from srl_nav.sim.collision import clearance
from srl_nav.sim.scene import build_scene
from srl_nav.sim.world import World
from srl_nav.sim.world_file import WorldFile

_PAINTS = ["lightsteelblue", "darkseagreen", "wheat", "rosybrown"]
_FABRICS = ["slategray", "navy", "saddlebrown", "tan", "whitesmoke", "darkgreen", "peru", "dimgray"]
_WALL, _HEIGHT, _NARROWEST = 0.1, 2.4, 2.3
_TABLE_HEIGHT = 0.72
_PIECES = [
    (2.0, 0.9, 0.8),
    (2.0, 1.5, 0.5),
    (1.2, 0.6, 2.0),
    (1.0, 0.35, 1.8),
    (1.4, 0.4, 0.5),
    (0.6, 0.6, 0.85),
]
Part = dict[str, Any]


class _Room(NamedTuple):
    low: np.ndarray
    high: np.ndarray


def generate_home(seed: int) -> World:
    """Of 55 to 130 square metres. Home is anywhere in it, at any heading."""
    return home_and_doors(seed)[0]


def home_and_doors(seed: int) -> tuple[World, np.ndarray]:
    rng = np.random.default_rng([seed, 7])
    while True:
        size = rng.uniform((8, 7), (13, 10)).round(1)
        rooms = _split(_Room(np.zeros(2), size), rng)
        partitions, doors = _partitions(rooms, rng)
        furniture = [part for room in rooms for part in _furnish(room, doors, rng)]
        corners = (np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)]) * size).tolist()
        walls = [
            {"from": a, "to": b, "height": _HEIGHT, "color": _paint(rng)}
            for a, b in itertools.pairwise(corners)
        ]
        door = doors[rng.integers(len(doors))]
        start = [*(door + rng.uniform(-1, 1, 2)).round(2).tolist(), round(rng.uniform(-math.pi, math.pi), 2)]
        layout = WorldFile.model_validate(
            {"walls": walls, "obstacles": partitions + furniture, "start": start}
        )
        if clearance(build_scene(layout, {}).shapes, *start[:2]) > 0.45 and _is_clear(
            furniture, np.array([start[:2]]), 0.0
        ):
            world = World(layout, Path(f"home_{seed}.yaml"), RobotParams().radius)
            has_table = any(part["height"] == _TABLE_HEIGHT for part in furniture)
            if has_table and all(map(world.trip_space.contains, doors)):
                return world, doors


def _paint(rng: np.random.Generator) -> str:
    return "white" if rng.random() < 0.8 else str(rng.choice(_PAINTS))


def _split(room: _Room, rng: np.random.Generator) -> list[_Room]:
    size = room.high - room.low
    axis = int(size.argmax())
    if size[axis] < 2 * _NARROWEST or size.prod() < rng.uniform(14, 26):
        return [room]
    high, low = room.high.copy(), room.low.copy()
    high[axis] = low[axis] = round(room.low[axis] + rng.uniform(_NARROWEST, size[axis] - _NARROWEST), 1)
    return _split(_Room(room.low, high), rng) + _split(_Room(low, room.high), rng)


def _partitions(rooms: list[_Room], rng: np.random.Generator) -> tuple[list[Part], np.ndarray]:
    """The walls between rooms, and the middles of the doors: enough to join all rooms, and some for loops."""
    joined, pairs = DisjointSet(range(len(rooms))), list(itertools.combinations(range(len(rooms)), 2))
    parts, doors = [], []
    for first, second in rng.permutation(pairs):
        low, high = (
            np.maximum(rooms[first].low, rooms[second].low),
            np.minimum(rooms[first].high, rooms[second].high),
        )
        axis = int((high - low).argmax())
        if (high - low).min() < -1e-6 or high[axis] - low[axis] < 0.05:
            continue
        ends, colour = [low[axis] - _WALL / 2, high[axis] + _WALL / 2], _paint(rng)
        if high[axis] - low[axis] > 1.4 and (joined.merge(first, second) or rng.random() < 0.35):
            middle, half = rng.uniform(low[axis] + 0.65, high[axis] - 0.65), rng.uniform(0.35, 0.47)
            ends[1:1] = middle - half, middle + half
            doors.append(np.where(np.arange(2) == axis, middle, low))
        for start, end in zip(ends[::2], ends[1::2], strict=True):
            along = np.arange(2) == axis
            parts.append(
                _box(
                    np.where(along, end - start, _WALL),
                    np.where(along, (start + end) / 2, low),
                    0.0,
                    _HEIGHT,
                    colour,
                )
            )
    return parts, np.array(doors)


def _furnish(room: _Room, doors: np.ndarray, rng: np.random.Generator) -> list[Part]:
    size = room.high - room.low
    parts: list[Part] = []
    for _ in range(30):
        if len(parts) > size.prod() / 5:
            break
        width, depth, height = _PIECES[rng.integers(len(_PIECES))] * rng.uniform(0.85, 1.1, 3)
        axis, far_side = rng.integers(2), rng.random() < 0.5
        extent = np.where(np.arange(2) == axis, depth, min(width, size[1 - axis] - 0.3))
        at = rng.uniform(room.low + extent / 2 + 0.06, room.high - extent / 2 - 0.06)
        at[axis] = room.high[axis] - depth / 2 - 0.07 if far_side else room.low[axis] + depth / 2 + 0.07
        piece = _box(extent, at, 0.0, height, str(rng.choice(_FABRICS)))
        if _is_clear([piece], doors, 0.8) and _is_clear(parts, at[None], extent / 2):
            parts.append(piece)
    if size.min() > 2.8 and rng.random() < 0.9:
        table = (
            *(room.low + size * rng.uniform(0.4, 0.6, 2)),
            rng.choice([0, math.pi / 2]) + rng.normal(0, 0.15),
        )
        legs = _legs(table, (0.55, 0.35), 0.04, _TABLE_HEIGHT)
        for side in rng.permutation([(-0.25, 0.6), (0.25, -0.6), (0.85, 0.0)])[: rng.integers(4)]:
            legs += _legs((*from_frame(table, side), table[2] + rng.normal(0, 0.3)), (0.19, 0.19), 0.03, 0.45)
        fits = _is_clear(legs, doors, 0.6) and _is_clear(parts, np.array([leg["at"] for leg in legs]), 0.05)
        parts += legs if fits else []
    if rng.random() < 0.5:
        corner = np.where(rng.random(2) < 0.5, room.low + 0.3, room.high - 0.3)
        if np.linalg.norm(doors - corner, axis=1).min() > 1.1:
            parts.append(
                {
                    "cylinder": round(rng.uniform(0.1, 0.2), 2),
                    "at": corner.round(2).tolist(),
                    "height": 0.6,
                    "color": "darkgreen",
                }
            )
    return parts


def _legs(pose: tuple, half: tuple[float, float], side: float, height: float) -> list[Part]:
    corners = from_frame(pose, np.array([(-1, -1), (-1, 1), (1, -1), (1, 1)]) * half)
    return [_box(np.full(2, side), corner, pose[2], height, "saddlebrown") for corner in corners]


def _box(size: np.ndarray, at: np.ndarray, yaw: float, height: float, colour: str) -> Part:
    place = {"box": size.round(2).tolist(), "at": at.round(3).tolist(), "yaw": round(float(yaw), 2)}
    return place | {"height": round(float(height), 2), "color": colour}


def _is_clear(parts: list[Part], points: np.ndarray, margin: np.ndarray | float) -> bool:
    """Whether no point lies within the margin around any part's upright box."""
    return not any(
        (np.abs(points - part["at"]) < np.divide(part.get("box", 0.4), 2) + margin).all(axis=1).any()
        for part in parts
    )
