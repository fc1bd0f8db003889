"""Writes a world and its robot as SDF for Gazebo Fortress."""

import math
import os
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
from PIL import Image, ImageColor

from srl_nav.errors import InputError
from srl_nav.params.schema import Params
from srl_nav.sim.gazebo.meshes import outline_of, write_floor, write_mesh
from srl_nav.sim.ground import lay_ground
from srl_nav.sim.robot import image_scale
from srl_nav.sim.world import World
from srl_nav.sim.world_file import Obstacle, Wall
from srl_nav.task.actions import SETPOINT_TICK

WORLD_NAME, ROBOT_NAME = "room", "turtlebot3"
PHYSICS_STEP = 0.01  # s
_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def iterations_per_frame(params: Params, stepped: bool) -> int:
    """Physics steps between sensor frames. If `stepped`, a frame falls due as each action ends."""
    task = params.task
    period = task.step_interval if task.action_mode == "timed" else SETPOINT_TICK
    count = (period if stepped else params.sim.scan_period) / PHYSICS_STEP
    if not math.isclose(count, round(count)):
        raise InputError(f"task.step_interval: in Gazebo it must be a multiple of {PHYSICS_STEP} s")
    return round(count)


def write_sdf(world: World, params: Params, folder: Path, stepped: bool = True, window: bool = False) -> Path:
    """Fill an empty folder with `world.sdf` and the meshes and pictures that it names."""
    if params.sim.clutter:
        raise InputError("sim.clutter: only the built-in simulator draws it; add tall walls to the world")
    if world.layout.people:
        raise InputError(f"{world.path}: people: they walk only in the built-in simulator")
    pictures = {name: folder / f"picture_{number}.png" for number, name in enumerate(world.pictures)}
    for name, file in pictures.items():
        Image.fromarray(world.pictures[name]).save(file)
    surfaces = []
    parts: list[Wall | Obstacle] = [*world.layout.walls, *world.layout.obstacles]
    for number, surface in enumerate(parts):
        mesh = folder / f"surface_{number}.obj"
        picture = pictures[surface.picture] if surface.picture else None
        write_mesh(surface, picture, mesh)
        colour = _colour(surface.color)
        surfaces.append({"mesh": mesh, "picture": picture, "colour": colour} | outline_of(surface))
    beam = math.tau / params.sim.lidar_beams
    values: dict[str, Any] = {
        "names": (WORLD_NAME, ROBOT_NAME),
        "physics_step": PHYSICS_STEP,
        # Gazebo cuts the period down to whole milliseconds, so it must not come out a hair short.
        "sensor_rate": (1 - 1e-12) / (iterations_per_frame(params, stepped) * PHYSICS_STEP),
        "floor": _colour(world.layout.floor),
        "background": _colour(world.layout.background),
        "ground": _write_ground(world, folder),
        "sun": world.layout.sun,
        "centre": world.bounds.mean(axis=0),
        "surfaces": surfaces,
        "home": world.home,
        "robot": params.robot,
        "sim": params.sim,
        "angles": (-math.pi, math.pi - beam),
        "image_scale": max(2, image_scale(params)),
        "window": window,
        "meshes": turtlebot3_meshes(),
    }
    file = folder / "world.sdf"
    file.write_text(_TEMPLATES.get_template("world.sdf.jinja").render(values), encoding="utf-8")
    return file


def _write_ground(world: World, folder: Path) -> Path | None:
    """With no shadows drawn on it, as Gazebo casts its own."""
    ground = lay_ground(world.layout, world.pictures, world.bounds, world.scene.shapes[:0])
    if not ground.picture.size:
        return None
    Image.fromarray(ground.picture[::-1]).save(folder / "ground.png", compress_level=1)
    corner = np.add(ground.origin, np.divide(ground.picture.shape[1::-1], ground.per_metre))
    write_floor(ground.origin, corner.tolist(), folder / "ground.png", folder / "ground.obj")
    return folder / "ground.obj"


def turtlebot3_meshes() -> Path | None:
    """The folder of `turtlebot3_gazebo`'s meshes, if that package is in the sourced workspace."""
    for prefix in filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep)):
        folder = Path(prefix, "share/turtlebot3_gazebo/models/turtlebot3_common/meshes")
        if (folder / "bases/waffle_pi_base.stl").exists():
            return folder
    return None


def _colour(name: str) -> str:
    return " ".join(f"{value:.4f}" for value in np.array(ImageColor.getrgb(name)[:3]) / 255) + " 1"
