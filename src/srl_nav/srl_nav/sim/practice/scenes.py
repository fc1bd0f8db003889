"""Random homes and rooms with clutter, thin legs and tight doors, and paths through them."""

import math
from typing import Any, NamedTuple

import numpy as np

from srl_nav.errors import FitError
from srl_nav.geometry.poses import from_frame
from srl_nav.planning.costmap import Costmap
from srl_nav.sim.collision import clearance_field
from srl_nav.sim.generated import generate_room
from srl_nav.sim.homes import generate_home
from srl_nav.sim.people import Walkways, lay_walkways
from srl_nav.sim.scene import build_scene
from srl_nav.sim.world_file import Obstacle

_FIRST_SEED = 1_000_000  # the homes below it are kept for scoring
_GOALS, _STARTS = 8, 8
_LONGEST = 160  # points of a path


class Scene(NamedTuple):
    shapes: np.ndarray
    walkways: Walkways
    points: np.ndarray  # of all paths, one after another
    paths: np.ndarray  # each one's first row and the row after its last
    crowd: int  # the most people that it holds


def draw_scene(radius: float, rng: np.random.Generator) -> Scene:
    """For a robot that keeps `radius` from every surface."""
    for _ in range(100):
        is_home = rng.random() < 0.7
        world = (generate_home if is_home else generate_room)(_FIRST_SEED + int(rng.integers(2**30)))
        space = world.free_space
        spots = space.grid.centre(rng.choice(np.argwhere(space.reachable), rng.integers(16)))
        clutter = [Obstacle(**part) for spot in spots for part in _clutter(spot, radius, rng)]
        shapes = build_scene(
            world.layout.model_copy(update={"obstacles": world.layout.obstacles + clutter}), {}
        ).shapes
        grid = space.grid.covering(world.bounds, 0.05, margin=0.0)
        room = clearance_field(shapes, grid.origin, grid.cell, *grid.shape, 1.0).astype(np.float32)
        costmap = Costmap(grid, room, space.reachable[space.grid.index(grid.centres())], radius)
        roomy = grid.centre(np.argwhere(costmap.floor & (room > radius + 0.03)))
        if len(roomy) < 800:
            continue
        paths = []
        for goal in rng.choice(roomy, _GOALS):
            before = costmap.search(goal, known_only=True)[1]
            paths += [costmap.path(before, start)[::-1][:_LONGEST] for start in rng.choice(roomy, _STARTS)]
        ends = np.cumsum([0] + [len(path) for path in paths])
        walkways = lay_walkways(shapes, world.bounds, roomy[0])
        return Scene(
            shapes,
            walkways,
            np.concatenate(paths),
            np.column_stack([ends[:-1], ends[1:]]),
            12 if is_home else 3,
        )
    raise FitError(f"a robot that needs {radius:.2f} m of room fits none of the generated scenes")


def _clutter(spot: np.ndarray, radius: float, rng: np.random.Generator) -> list[dict[str, Any]]:
    kind, yaw = rng.random(), rng.uniform(-math.pi, math.pi)
    if kind < 0.5:
        return [{"cylinder": math.exp(rng.uniform(math.log(0.005), math.log(0.15))), "at": tuple(spot)}]
    if kind < 0.75:
        return [{"box": tuple(rng.uniform(0.05, 0.6, 2)), "at": tuple(spot), "yaw": yaw}]
    size, gap = (rng.uniform(0.1, 0.8), rng.uniform(0.03, 0.5)), 2 * radius + rng.uniform(0.06, 0.16)
    jambs = from_frame((*spot, yaw), np.array([(1, 0), (-1, 0)]) * (gap + size[0]) / 2)
    return [{"box": size, "at": tuple(at), "yaw": yaw} for at in jambs]
