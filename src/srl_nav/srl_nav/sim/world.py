"""A validated world: its layout, its pictures, and the places in it."""

import math
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
from PIL import Image

from srl_nav.errors import InputError
from srl_nav.geometry.poses import to_frame
from srl_nav.params.schema import Params, Placement
from srl_nav.sim.collision import clearance
from srl_nav.sim.free_space import PLACE_CLEARANCE, FreeSpace
from srl_nav.sim.ground import Ground, lay_ground
from srl_nav.sim.people import Walkways, lay_walkways
from srl_nav.sim.pictures import Pictures, read_pictures
from srl_nav.sim.scene import DX, DY, RADIUS, X, Y, build_scene
from srl_nav.sim.world_file import MAX_SPAN, WorldFile
from srl_nav.yaml_file import find_file, read_mapping, to_yaml, validate

_TRIP_GAP = 0.6  # m


def world_name(world: str | Path) -> str:
    """The name by which a parameter file's `/world/NAME` section finds a world."""
    return Path(world).stem


def load_world(name: str | Path, robot_radius: float) -> "World":
    """A shipped world by name, or a world file."""
    path = find_file(name, "worlds")
    return World(validate(WorldFile, read_mapping(path), path), path, robot_radius)


class World:
    def __init__(
        self, layout: WorldFile, path: Path, robot_radius: float, pictures: Pictures | None = None
    ) -> None:
        """A texture that is among `pictures` is not looked for."""
        self.layout, self.path, self._radius = layout, path, robot_radius
        self.name, self.home = world_name(path), layout.start
        self.pictures = read_pictures(layout, path, pictures or {})
        try:
            self.scene = build_scene(layout, self.pictures)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        self.bounds = self._bounds()
        self.diagonal = math.dist(*self.bounds)
        self.require_clear(self.home, f"{path}: start")
        self.free_space = FreeSpace(self.scene.shapes, self.bounds, self.home, robot_radius)
        if layout.goal is not None:
            self.require_reachable(layout.goal, f"{path}: goal")

    @cached_property
    def trip_space(self) -> FreeSpace:
        """Where scored trips start and end."""
        return FreeSpace(self.scene.shapes, self.bounds, self.home, self._radius, _TRIP_GAP)

    @cached_property
    def ground(self) -> Ground:
        return lay_ground(self.layout, self.pictures, self.bounds, self.scene.shapes)

    @cached_property
    def walkways(self) -> Walkways:
        return lay_walkways(self.scene.shapes, self.bounds, np.array(self.home[:2]))

    def frame(self, params: Params) -> tuple[float, float, float]:
        """The pose from which an agent counts its own, and its goals."""
        return self.home if params.task.frame == "home" else (0.0, 0.0, 0.0)

    def require_clear(self, point: Sequence[float], what: str) -> None:
        """Refuse a position at which the robot would already have crashed."""
        x, y = float(point[0]), float(point[1])
        for index, obstacle in enumerate(self.layout.obstacles):
            offset = np.abs(to_frame((*obstacle.at, obstacle.yaw), (x, y)))
            if all(2 * offset < (obstacle.box or 0)) or math.hypot(*offset) < (obstacle.cylinder or 0):
                raise InputError(f"{what}: ({x:g}, {y:g}) is inside obstacles[{index}]")
        room = clearance(self.scene.shapes, x, y)
        if room <= self._radius:
            raise InputError(
                f"{what}: ({x:g}, {y:g}) is {room:.2f} m from a wall or obstacle; "
                f"the robot needs more than {self._radius:g} m"
            )

    def require_reachable(self, point: Sequence[float], what: str) -> None:
        self.require_clear(point, what)
        if not self.free_space.contains(point):
            raise InputError(f"{what}: ({point[0]:g}, {point[1]:g}) cannot be reached from the start")

    def place(
        self,
        rng: np.random.Generator,
        start: Placement | Sequence[float],
        goal: Placement | Sequence[float],
        for_trip: bool = False,
    ) -> tuple[tuple[float, ...], tuple[float, ...]]:
        """An episode's start pose and goal, each given or left to the world or to chance."""
        pose = self.home if start == "fixed" else None if isinstance(start, str) else tuple(start)
        target = self.layout.goal if goal == "fixed" else None if isinstance(goal, str) else tuple(goal)
        if goal == "fixed" and target is None:
            raise InputError(f"{self.path}: goal: missing, and the task has a fixed goal")
        space = self.trip_space if for_trip else self.free_space
        try:
            if pose is None:
                pose = (*space.random_place(rng, target), rng.uniform(-math.pi, math.pi))
            return pose, target or space.random_place(rng, pose)
        except InputError as error:
            raise InputError(f"{self.path}: walls: {error}") from None

    def save(self, folder: Path) -> None:
        """Write `world.yaml` and its pictures, so that the folder can move on its own."""
        content = self.layout.model_dump(mode="json", by_alias=True, exclude_none=True)
        names = {texture: f"textures/{number}.png" for number, texture in enumerate(self.pictures)}
        for group in ("walls", "obstacles", "rugs"):
            for entry, look in zip(content[group], getattr(self.layout, group), strict=True):
                entry |= {"texture": names[look.picture]} if look.picture else {}
        if floor := self.layout.floor_look.picture:
            content["floor_texture"] = names[floor]
        for texture, name in names.items():
            (folder / name).parent.mkdir(exist_ok=True)
            Image.fromarray(self.pictures[texture]).save(folder / name)
        (folder / "world.yaml").write_text(to_yaml(content), encoding="utf-8")

    def require_not_a_texture(self, output: Path) -> None:
        files = (self.path.parent / name for name in self.pictures)
        if output.exists() and any(file.exists() and output.samefile(file) for file in files):
            raise InputError(f"{output}: it is a texture of {self.path}; choose another name")

    def _bounds(self) -> np.ndarray:
        """The lower and upper corner of a box around everything."""
        shapes = self.scene.shapes
        origins, radii = shapes[:, [X, Y]], shapes[:, [RADIUS]]
        places = np.array([self.home[:2], self.layout.goal or self.home[:2]])
        ends = [origins + shapes[:, [DX, DY]], origins - radii, origins + radii]
        points = np.concatenate([*ends, places - PLACE_CLEARANCE, places + PLACE_CLEARANCE])
        span = np.ptp(points, axis=0).max()
        if span > MAX_SPAN:
            raise InputError(
                f"{self.path}: walls: with start and goal they span {span:.0f} m, past the limit of "
                f"{MAX_SPAN:.0f}; lengths are in metres"
            )
        return np.array([points.min(axis=0), points.max(axis=0)])
