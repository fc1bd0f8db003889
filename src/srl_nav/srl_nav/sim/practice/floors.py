"""Views of generated rooms, with the true foot of each low thing, on which the floor network is trained."""

import math
from collections.abc import Iterator

import cv2
import numpy as np
from numba import njit

from srl_nav.floor.inputs import COLUMNS, Lens, Mount, lidar_nearness, network_inputs, slopes_of
from srl_nav.geometry.poses import arc, between, compose
from srl_nav.params.schema import RobotParams
from srl_nav.sensing.image import floor_view
from srl_nav.sensing.rays import whole_scan
from srl_nav.sensing.scan import RawScan
from srl_nav.sim.camera import next_hit, render_camera
from srl_nav.sim.casting import cast_moving_lidar
from srl_nav.sim.clutter import Clutter, Part
from srl_nav.sim.collision import clearance
from srl_nav.sim.ground import lay_ground
from srl_nav.sim.robot import NOISE_OFFSETS, noise_table
from srl_nav.sim.scene import HEIGHT, RADIUS, X, Y, build_backdrop, build_scene
from srl_nav.sim.world_file import WorldFile

_LOW = 0.13  # m
_VIEWS = 40  # of a room


def floor_views(rng: np.random.Generator) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The network's inputs, and the depth of the low thing in each pair of columns, or infinity."""
    while True:
        room = _Room(rng)
        for _ in range(_VIEWS):
            yield room.example()


class _Room:
    def __init__(self, rng: np.random.Generator) -> None:
        self._rng, self._size, clutter = rng, rng.uniform(3.0, 7.0, 2), Clutter(rng)
        layout = WorldFile.model_validate(self._layout(clutter))
        self._shapes, self._texels = build_scene(layout, clutter.pictures)
        casters = self._shapes[: len(self._shapes) * (rng.random() < 0.7)]
        self._ground = lay_ground(layout, clutter.pictures, np.array([(0, 0), self._size]), casters)
        if self._ground.picture.size and rng.random() < 0.4:
            cv2.blur(self._ground.picture, (int(rng.integers(2, 9)),) * 2, self._ground.picture)
        self._backdrop = build_backdrop(layout, max(rng.uniform(-1, 1), 0), rng)

    def _layout(self, clutter: Clutter) -> Part:
        rng, area = self._rng, self._size.prod()

        def spots(density: float) -> list[list[float]]:
            return (rng.random((rng.poisson(density * area), 2)) * self._size).tolist()

        floor, paint = clutter.look(0.65), clutter.look(0.15, "white" if rng.random() < 0.4 else None)
        corners = (np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * self._size).tolist()
        walls = [
            {"from": corners[side - 1], "to": corners[side], "height": rng.uniform(0.3, 2.5)}
            | (paint if rng.random() < 0.6 else clutter.look(0.3))
            for side in range(4)
        ]
        furniture = [
            {"box": np.exp(rng.uniform(-3.6, 0.5, 2)).tolist(), "at": at, "yaw": rng.uniform(0, 3)}
            | {"height": rng.uniform(0.16, 1.8)}
            | clutter.look(0.2)
            for at in spots(0.35)
        ]
        legs = [
            {"cylinder": rng.choice([0.015, 0.06, 0.2]), "at": at, "height": 0.8} | clutter.look(0.1)
            for at in spots(0.15)
        ]
        things = []
        for at in spots(rng.uniform(0.2, 0.9)):
            like = [floor["color"], paint["color"], None][rng.choice(3, p=[0.2, 0.05, 0.75])]
            things += clutter.low_thing(
                at, rng.uniform(0.035, 0.128), clutter.look(0.3, clutter.colour(like))
            )
        return {
            "walls": walls,
            "obstacles": furniture + legs + things,
            "floor": floor["color"],
            "floor_texture": floor.get("texture"),
            "floor_repeat": rng.uniform(0.7, 3.0),
            "rugs": [clutter.rug(at, 0.12) for at in spots(max(rng.uniform(-0.1, 0.7), 0))],
            "patches": [clutter.patch(at, 0.08) for at in spots(max(rng.uniform(-0.2, 0.6), 0))],
            "sun": clutter.sun() if rng.random() < 0.6 else None,
            "background": clutter.colour(),
        }

    def example(self) -> tuple[np.ndarray, np.ndarray]:
        """Nothing is known exactly: not the camera's mounting, its motion, or the moment of the scan."""
        rng, shapes = self._rng, self._shapes
        robot = RobotParams(camera_fov=rng.uniform(0.9, 1.3))
        while clearance(shapes, *(pose := rng.random(3) * (*self._size, math.tau))[:2]) < 0.24:
            pass
        camera, mount = compose(pose, robot.camera), Mount(rng.normal(0, 0.03), rng.uniform(0.092, 0.115))
        travel = rng.uniform(0.04, 0.25) * (rng.random() < 0.75)
        before = compose(compose(pose, arc(-travel, rng.normal(0, 0.18))), robot.camera)
        doubt = rng.exponential()
        motion = (between(before, camera) + doubt * rng.normal(0, (0.004, 0.002, 0.006))) * (travel > 0)
        gain = math.exp(rng.uniform(math.log(0.2), math.log(1.8))) * rng.normal(1, 0.07, 3)
        optics = (
            rng.choice([64, 128, 128, 128]),
            rng.choice([0.3, 1.0, 1.0, 2.0, 4.0]),
            max(rng.uniform(-2, 1), 0),
        )
        view = earlier = self._view(shapes, camera, mount, robot, gain, *optics)
        walked = shapes.copy()
        walked[shapes[:, RADIUS] == 0.06, X : Y + 1] += rng.normal(0, 0.3, 2)
        if travel:
            shaken = mount._replace(pitch=mount.pitch + doubt * rng.normal(0, 0.002))
            earlier = self._view(walked, before, shaken, robot, gain * rng.normal(1, 0.02), *optics)
        if rng.random() < 0.1:  # a wide frame
            view[44:] = earlier[44:] = 0
        rays = self._rays(
            shapes + 0.15 * (walked - shapes), compose(pose, (0, 0, doubt * rng.normal(0, 0.015))), robot
        )
        believed = Mount(mount.pitch + rng.normal(0, 0.005), mount.height * rng.normal(1, 0.03))
        nearness = lidar_nearness(rays, robot, np.array(robot.camera))
        inputs = network_inputs(view, earlier, motion, nearness, Lens.of(robot, believed))
        depths = _low_depths(shapes, camera, slopes_of(robot, COLUMNS)).reshape(-1, 2).min(axis=1)
        # As the levelled view shows them.
        shift = math.tan(mount.pitch) - math.tan(believed.pitch)
        return inputs, np.where(depths < 4, believed.height / (mount.height / depths + shift + 1e-9), np.inf)

    def _view(
        self,
        shapes: np.ndarray,
        camera: np.ndarray,
        mount: Mount,
        robot: RobotParams,
        gain: np.ndarray,
        width: int,
        grain: float,
        blur: float,
    ) -> np.ndarray:
        noise = noise_table(128 * 96 * 3, 1.8 * grain)[self._rng.integers(NOISE_OFFSETS) :]
        scene = shapes, self._texels, self._backdrop, self._ground
        place = camera[0], camera[1], mount.height, camera[2], mount.pitch, robot.camera_fov
        frame = render_camera(*scene, *place, width * 3 // 4, width, gain.astype(np.float32), noise)
        view = floor_view(cv2.GaussianBlur(frame, (5, 5), blur) if blur else frame)
        assert view is not None
        return view

    def _rays(self, shapes: np.ndarray, pose: np.ndarray, robot: RobotParams) -> np.ndarray:
        rng, (x, y, yaw) = self._rng, compose(pose, (*robot.lidar, 0.0))
        step, count = rng.choice([0.0175, 0.0254]), 100
        first = -step * (count / 2 + rng.random())
        ranges = cast_moving_lidar(
            shapes, x, y, robot.lidar_z, yaw + first, 0.0, 0.0, step, count, rng.choice([3.5, 8.0])
        )
        ranges = ranges * rng.normal(1, 0.015, count) + rng.normal(0, 0.008, count)
        ranges[rng.random(count) < rng.uniform(-0.2, 0.2)] = 0.0
        return whole_scan(RawScan(ranges, first, step), robot)


@njit(cache=True)
def _low_depths(shapes: np.ndarray, camera: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    depths, cos, sin = np.full(len(slopes), np.inf), math.cos(camera[2]), math.sin(camera[2])
    for column in range(len(slopes)):
        ray = cos - slopes[column] * sin, sin + slopes[column] * cos
        hit, depth, _, _ = next_hit(shapes, camera[0], camera[1], ray[0], ray[1], 0.0)
        if hit >= 0 and shapes[hit, HEIGHT] < _LOW:
            depths[column] = depth
    return depths
