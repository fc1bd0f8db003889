"""Generated homes with their furniture moved, tight gaps, and BARN's worlds."""

import math
from pathlib import Path

import numpy as np

from srl_nav.errors import InputError
from srl_nav.geometry.poses import compose, from_frame, to_frame
from srl_nav.sim.collision import clearances
from srl_nav.sim.homes import home_and_doors
from srl_nav.sim.scene import build_scene
from srl_nav.sim.world import World
from srl_nav.sim.world_file import Obstacle, WorldFile

RADIUS = 0.24


def changed(world: World, **changes: object) -> World:
    return World(world.layout.model_copy(update=changes), world.path, RADIUS)


def rearranged_home(seed: int, people: int) -> World:
    """A door is shut too: one with another way round, if the home has one."""
    world, doors = home_and_doors(seed)
    rng = np.random.default_rng([seed, 16])
    shut = [_with_door_shut(world, door) for door in doors[rng.permutation(len(doors))]]
    world = max(filter(None, shut), key=lambda each: round(_floor(each) / _floor(world), 1))
    return changed(with_furniture_moved(world, rng), people=people)


def with_furniture_moved(world: World, rng: np.random.Generator) -> World:
    """A third of the pieces, by 0.5 to 2.5 m and turned any way. A table or a chair is one piece."""
    parts = world.layout.obstacles
    is_leg = np.array([max(part.box or [1]) < 0.07 for part in parts])
    pieces = [[row] for row in np.flatnonzero(~is_leg) if parts[row].height < 2.3]
    pieces += np.flatnonzero(is_leg).reshape(-1, 4).tolist()
    left, floor = round(len(pieces) / 3), _floor(world)
    for piece in (pieces[number] for number in rng.permutation(len(pieces))):
        if left and (moved := _moved(world, piece, floor, rng)):
            world, left = moved, left - 1
    return world


def _floor(world: World) -> float:
    return float(world.trip_space.reachable.sum())


def _with_door_shut(world: World, door: np.ndarray) -> World | None:
    along_x = clearances(world.scene.shapes, door + np.array([(0.4, 0), (0, 0.4)])).argmin() == 0
    leaf = Obstacle(box=(0.96, 0.04) if along_x else (0.04, 0.96), at=tuple(door), height=2.4, color="tan")
    try:
        return changed(world, obstacles=[*world.layout.obstacles, leaf])
    except InputError:
        return None


def _moved(world: World, piece: list[int], floor: float, rng: np.random.Generator) -> World | None:
    parts = world.layout.obstacles
    others = [part for row, part in enumerate(parts) if row not in piece]
    shapes = build_scene(world.layout.model_copy(update={"obstacles": others}), {}).shapes
    old = (*np.mean([parts[row].at for row in piece], axis=0), 0.0)
    for _ in range(200):
        new = compose(compose(old, (0, 0, rng.uniform(0, math.tau))), (rng.uniform(0.5, 2.5), 0, 0))
        new[2] = rng.choice([0, math.pi / 2, rng.uniform(0, math.tau)])
        placed = [
            part.model_copy(
                update={"at": tuple(from_frame(new, to_frame(old, part.at))), "yaw": part.yaw + new[2]}
            )
            for part in (parts[row] for row in piece)
        ]
        spread = np.mgrid[-0.5:0.5:25j, -0.5:0.5:25j].reshape(2, -1).T
        covered = [
            from_frame((*part.at, part.yaw), spread * (part.box or 2 * part.cylinder)) for part in placed
        ]
        if not world.free_space.contains(new) or clearances(shapes, np.concatenate(covered)).min() < 0.05:
            continue
        try:
            result = changed(
                world,
                obstacles=[
                    placed[piece.index(row)] if row in piece else part for row, part in enumerate(parts)
                ],
            )
        except InputError:
            continue
        if _floor(result) > 0.75 * floor:
            return result
    return None


def gap_world(seed: int) -> World:
    """Two unlike rooms, joined by 0.6 m between the ends of a wall, or in a row of thin legs."""
    rng = np.random.default_rng([seed, 60])
    middle, depth = rng.uniform(-0.7, 0.7), (0.02, 0.1, 0.5, 1.0)[seed % 4]
    corners = [(-2.0, -1.5), (2.4, -1.5), (2.4, 1.5), (-1.2, 1.5), (-2.0, 0.6)]
    spans = (-1.5, middle - 0.3), (middle + 0.3, 1.5)
    obstacles = [{"box": (depth, high - low), "at": (0, (low + high) / 2)} for low, high in spans]
    if seed % 5 == 4:
        obstacles = [
            {"cylinder": 0.01, "at": (0, middle + side * (0.31 + 0.3 * n))}
            for side in (-1, 1)
            for n in range(7)
        ]
    walls = [{"from": corners[i - 1], "to": corners[i]} for i in range(5)]
    layout = {"walls": walls, "obstacles": obstacles, "start": (-1.2, -0.5, rng.uniform(-3, 3))}
    return World(WorldFile.model_validate(layout), Path(f"gap_{seed}"), RADIUS)


def barn_world(barn: dict[str, np.ndarray], number: int) -> World:
    centres = barn["origin"] + barn["cell"] * np.argwhere(barn["grids"][number])
    layout = {
        "walls": [{"from": (-4, -0.5), "to": (0, -0.5)}],  # a world needs one; it is behind the back row
        "obstacles": [{"cylinder": float(barn["radius"]), "at": at} for at in centres.tolist()],
        "start": barn["start"].tolist(),
    }
    return World(WorldFile.model_validate(layout), Path(f"barn_{number}"), RADIUS)
