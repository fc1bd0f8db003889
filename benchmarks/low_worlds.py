"""Homes with patterned floors, rugs, sun and low things. Some patterns and shapes are unknown to training."""

import math

import numpy as np

from srl_nav.errors import InputError
from srl_nav.geometry.poses import from_frame
from srl_nav.planning.search import search, trace
from srl_nav.sim.clutter import Clutter
from srl_nav.sim.collision import clearances
from srl_nav.sim.pictures import rgb_of
from srl_nav.sim.world import World
from srl_nav.sim.world_file import WorldFile


def with_floors(world: World, rng: np.random.Generator) -> World:
    clutter = Clutter(rng)
    floor = clutter.look(1.0, patterns=("boards", "tiles", "carpet"))
    rugs = [clutter.rug(on_a_route(world, rng)) for _ in range(8)]
    changes = {
        "floor": floor["color"],
        "floor_texture": floor["texture"],
        "rugs": rugs[:4] + [rug | _ornament(clutter, rng) for rug in rugs[4:]],
        "patches": [clutter.patch(on_a_route(world, rng)) for _ in range(8)],
        "sun": clutter.sun(),
    }
    return _changed(world, changes, clutter)


def with_things(world: World, rng: np.random.Generator) -> World:
    """Five, where the robot would drive. The first has the floor's colour, and none shuts a room off."""
    clutter, floor = Clutter(rng), world.trip_space.reachable.sum()
    clutter.pictures |= world.pictures
    for number in range(5):
        for _ in range(200):  # a cramped home may get fewer
            at, height = on_a_route(world, rng), rng.uniform(0.05, 0.12)
            look = _ornament(clutter, rng) if number == 1 else clutter.look(0.2)
            look = {"color": world.layout.floor} if number == 0 else look
            parts = _cross(at, height, look, rng) if number == 2 else clutter.low_thing(at, height, look)
            try:
                result = _changed(world, {"obstacles": [*world.layout.obstacles, *parts]}, clutter)
            except InputError:
                continue
            if result.trip_space.reachable.sum() > 0.85 * floor:
                world = result
                break
    return world


def with_cube(world: World, size: float, at: tuple[float, float], rng: np.random.Generator) -> World:
    clutter = Clutter(rng)
    floor = clutter.look(1.0, patterns=("boards", "tiles", "carpet"))
    cube = {"box": (size, size), "height": size, "at": at, "yaw": rng.random(), "color": clutter.colour()}
    changes = {"floor": floor["color"], "floor_texture": floor["texture"], "sun": clutter.sun()}
    return _changed(world, changes | {"obstacles": [*world.layout.obstacles, cube]}, clutter)


def on_a_route(world: World, rng: np.random.Generator) -> list[float]:
    space = world.trip_space
    while True:
        first, last = (tuple(map(int, space.grid.index(space.random_place(rng, None)))) for _ in "ab")
        cost = np.where(space.reachable, np.float32(1), np.float32(np.inf))
        points = space.grid.centre(trace(search(cost, first, last)[1], last))
        if len(points := points[clearances(world.scene.shapes, points) > 0.35]):
            return (rng.choice(points) + rng.normal(0, 0.1, 2)).tolist()


def _changed(world: World, changes: dict, clutter: Clutter) -> World:
    layout = WorldFile.model_validate(world.layout.model_dump(by_alias=True) | changes)
    return World(layout, world.path, 0.24, clutter.pictures)


def _ornament(clutter: Clutter, rng: np.random.Generator) -> dict:
    """Zigzags, dots or a medallion."""
    (y, x), count = np.mgrid[-1:1:256j, -1:1:256j], rng.integers(2, 7)
    designs = (
        count * y + np.abs(count * x % 1 - 0.5),
        np.hypot(count * x % 1 - 0.5, count * y % 1 - 0.5).clip(0, 0.4),
        count * np.hypot(x, y) * (1 + 0.15 * np.cos(8 * np.arctan2(y, x))) / 2,
    )
    palette, name = (
        np.array([rgb_of(clutter.colour()) for _ in range(3)], np.uint8),
        f"own_{len(clutter.pictures)}",
    )
    clutter.pictures[name] = palette[(designs[rng.integers(3)] % 1 * 3).astype(int) % 3]
    return {"texture": name}


def _cross(at: list[float], height: float, look: dict, rng: np.random.Generator) -> list[dict]:
    """Like a toy plane: a body, and lower wings."""
    pose = (*at, rng.uniform(0, math.pi))
    sizes = ((0, (0.3, 0.06), 1.0), (0.1, (0.07, 0.14), 0.6), (-0.1, (0.07, 0.14), 0.6))
    return [
        look
        | {
            "box": size,
            "at": from_frame(pose, (0.03, left)).tolist(),
            "yaw": pose[2],
            "height": share * height,
        }
        for left, size, share in sizes
    ]
