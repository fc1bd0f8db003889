"""Random furnished rooms, for trying defaults where nobody tuned them."""

import math
from pathlib import Path
from typing import Any

import numpy as np

from srl_nav.errors import InputError
from srl_nav.geometry.poses import compose, from_frame
from srl_nav.params.schema import RobotParams
from srl_nav.sim.collision import clearance
from srl_nav.sim.world import World
from srl_nav.sim.world_file import WorldFile

_COLOURS = ["firebrick", "seagreen", "steelblue", "goldenrod", "slateblue", "sienna", "teal", "dimgray"]


def generate_room(seed: int) -> World:
    """A rectangle or an L of 3 to 6 m, turned and moved off the origin, with about half its walls white."""
    rng = np.random.default_rng(seed)
    while True:
        try:
            world = World(
                WorldFile.model_validate(_layout(rng)), Path(f"room_{seed}.yaml"), RobotParams().radius
            )
        except InputError:
            continue  # the home pose fell on furniture
        floor = world.free_space.reachable.sum() * world.free_space.grid.cell**2
        if floor > 3.0 and clearance(world.scene.shapes, *world.home[:2]) >= 0.35:
            return world


def _layout(rng: np.random.Generator) -> dict[str, Any]:
    size, frame = rng.uniform(3, 6, 2), (*rng.uniform(-5, 5, 2), rng.uniform(-math.pi, math.pi))
    corners = [(0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 1.0)]
    cut_x, cut_y = rng.uniform(0.5, 0.7, 2) if rng.random() < 0.4 else (1.0, 1.0)
    if cut_x < 1:
        corners[2:3] = [(1.0, cut_y), (cut_x, cut_y), (cut_x, 1.0)]
    outline = from_frame(frame, np.array(corners) * size).round(3).tolist()

    def spot() -> list[float]:
        while True:
            x, y = rng.uniform(0.05, 0.95, 2)
            if x < cut_x or y < cut_y:
                return compose(frame, (*(size * (x, y)), rng.uniform(-math.pi, math.pi))).round(3).tolist()

    walls = [
        {
            "from": start,
            "to": end,
            "height": 2.0,
            "color": "white" if rng.random() < 0.5 else rng.choice(_COLOURS),
        }
        for start, end in zip(outline, outline[1:] + outline[:1], strict=True)
    ]
    obstacles = []
    for _ in range(rng.integers(2, 3 + int(size.prod() / 6))):
        *at, yaw = spot()
        shape = {"box": rng.uniform(0.3, 1.1, 2).round(2).tolist(), "yaw": yaw}
        if rng.random() < 0.35:
            shape = {"cylinder": round(rng.uniform(0.08, 0.3), 2)}
        obstacles.append(
            {**shape, "at": at, "height": round(rng.uniform(0.3, 1.2), 2), "color": rng.choice(_COLOURS)}
        )
    return {"walls": walls, "obstacles": obstacles, "start": spot()}
