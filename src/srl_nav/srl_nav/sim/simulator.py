"""The built-in simulator: exact arcs and ray casting."""

import math
from collections import deque
from collections.abc import Sequence

import numpy as np

from srl_nav.geometry.poses import between, from_frame, wrap
from srl_nav.params.schema import Params
from srl_nav.params.sim import SimParams
from srl_nav.sensing.scan import MIN_RANGE, RawScan
from srl_nav.sim.camera import render_camera
from srl_nav.sim.casting import cast_lidar, cast_moving_lidar
from srl_nav.sim.collision import follow_arc, sweep
from srl_nav.sim.people import PERSON, TICK, moves_into, place_people, swept_legs, walk
from srl_nav.sim.randomisation import REDRAW_EVERY, draw_conditions
from srl_nav.sim.robot import SimulatedRobot
from srl_nav.sim.scene import build_backdrop
from srl_nav.sim.world import World


class Simulator(SimulatedRobot):
    def __init__(self, world: World, params: Params, randomise: bool = False) -> None:
        super().__init__(world, params)
        self._configured, self._randomise = params.sim, randomise and params.sim.randomise != "none"
        self._increment = math.tau / self._sim.lidar_beams
        angles = self._increment * np.arange(self._sim.lidar_beams)
        self._beams = np.array([np.cos(angles), np.sin(angles)])
        self._adopt(params.sim, np.random.default_rng(0))
        self.reset(world.home, np.random.default_rng(0))

    def reset(self, pose: Sequence[float], rng: np.random.Generator) -> None:
        if self._randomise or self._configured.clutter:
            self._weather = rng.spawn(1)[0]  # a stream of its own leaves the drive as it would have been
            drawn = draw_conditions(self._configured, self._weather) if self._randomise else self._configured
            self._adopt(drawn, self._weather)
        super().reset(pose, rng)
        self.people = np.zeros(self._world.layout.people, PERSON)
        if len(self.people):
            self._whims = rng.spawn(1)[0]
            place_people(
                self.people, self._world.walkways, np.array(self.pose), self._robot.radius, self._whims
            )
        self._trail = deque([(0.0, *self.pose, *self.odom)])  # time, pose and odometry over the last sweep

    def _adopt(self, conditions: SimParams, rng: np.random.Generator) -> None:
        self._sim, self._conditions_last = conditions, REDRAW_EVERY
        self._backdrop = build_backdrop(self._world.layout, conditions.clutter, rng)
        self._gain = np.float32(conditions.light) * np.array(conditions.tint, np.float32)

    def _move(self, distance: float, turn: float, duration: float) -> tuple[float, float]:
        self._conditions_last -= duration
        if self._randomise and self._conditions_last < 0:
            self._adopt(draw_conditions(self._configured, self._weather, self._sim), self._weather)
        share, self.crashed = sweep(self._shapes, self._robot.radius, *self.pose, distance, turn)
        before, self.pose = self.pose, follow_arc(*self.pose, share * distance, share * turn)
        if len(self.people):
            self.crashed |= moves_into(
                self.people, self._robot.radius, np.array(before), np.array(self.pose), duration
            )
            walk(self.people, self._world.walkways, np.array(self.pose), duration, self._whims)
        return share * distance, share * turn

    def _with_people(self, swept_over: float = 0.0) -> np.ndarray:
        if not len(self.people):
            return self._shapes
        return np.concatenate([self._shapes, swept_legs(self.people, np.array(self.pose), swept_over)])

    def _cast(self, noise: np.ndarray) -> RawScan:
        robot, reach = self._robot, self._sim.lidar_range
        mount = *self._at(*robot.lidar), robot.lidar_z, self.pose[2]
        ranges = cast_lidar(self._with_people(), *mount, self._beams, noise, MIN_RANGE, reach)
        return RawScan(ranges, 0.0, float(np.float32(self._increment)), reach)  # as a message would carry it

    def _roll(self, velocity: tuple[float, float], duration: float) -> None:
        pieces = math.ceil(duration / TICK - 1e-6) if len(self.people) else 1  # they move meanwhile
        for _ in range(pieces):
            if not self.crashed:
                super()._roll(velocity, duration / pieces)
        if self._sim.lidar != "ideal":
            trail, now = self._trail, self._trail[-1][0] + duration
            trail.append((now, *self.pose, *self.odom))
            while trail[1][0] < now - self._sim.scan_period:
                trail.popleft()

    def _sweep(self, noise: np.ndarray, first: float, increment: float, count: int) -> RawScan:
        """Beam 0 is the newest, as TurtleBot3's drivers have it."""
        period, robot = self._sim.scan_period, self._robot
        older, newer = np.array([self._trail[0], self._trail[min(1, len(self._trail) - 1)]])
        change = newer - older
        change[[3, 6]] = wrap(change[[3, 6]])
        began = older + change * max(self._trail[-1][0] - period - older[0], 0.0) / max(change[0], 1e-9)
        self.swept_from = between(self.odom, began[4:])
        mount = *self._at(*robot.lidar), robot.lidar_z, self.pose[2] + first
        x, y = from_frame(began[1:4], robot.lidar).tolist()
        shift, turn = (x - mount[0], y - mount[1]), math.remainder(began[3] - self.pose[2], math.tau)
        ranges = cast_moving_lidar(
            self._with_people(period), *mount, *shift, increment + turn / count, count, self._sim.lidar_range
        )
        return RawScan(ranges + noise[:count], first, increment, time_increment=period / count)

    def _render(self, noise: np.ndarray) -> np.ndarray:
        robot, sim = self._robot, self._sim
        mount = (
            *self._at(*robot.camera[:2]),
            robot.camera_z,
            self.pose[2] + robot.camera_yaw + sim.camera_yaw,
            sim.camera_pitch,
        )
        lens = robot.camera_fov, self._height, self._width
        shapes, texels = self._with_people(), self._world.scene.texels
        return render_camera(
            shapes, texels, self._backdrop, self._world.ground, *mount, *lens, self._gain, noise
        )

    def _at(self, ahead: float, left: float) -> tuple[float, float]:
        x, y, yaw = self.pose
        cos, sin = math.cos(yaw), math.sin(yaw)
        return x + ahead * cos - left * sin, y + ahead * sin + left * cos
