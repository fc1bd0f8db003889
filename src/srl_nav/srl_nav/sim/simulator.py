"""A Waffle Pi in a world: it takes speed commands and gives raw sensor data."""

import math
from collections.abc import Sequence

import numpy as np

from srl_nav.params.schema import Params
from srl_nav.sensing.image import IMAGE_HEIGHT, IMAGE_WIDTH
from srl_nav.sensing.scan import MAX_RANGE, MIN_RANGE, RawScan
from srl_nav.sim.collision import follow_arc, sweep
from srl_nav.sim.sensors import cast_lidar, render_camera
from srl_nav.sim.world import World
from srl_nav.task.actions import SETPOINT_TICK, near_setpoint

_MOTOR_LAG = 0.15  # s; only setpoint actions feel it
_NOISE_OFFSETS = 1 << 16


class Simulator:
    def __init__(self, world: World, params: Params) -> None:
        self._shapes, self._texels = world.scene
        self._robot, self._sim, self._task = params.robot, params.sim, params.task
        self._increment = math.tau / self._sim.lidar_beams
        angles = self._increment * np.arange(self._sim.lidar_beams)
        self._beams = np.array([np.cos(angles), np.sin(angles)])
        self._height, self._width = IMAGE_HEIGHT * self._sim.image_scale, IMAGE_WIDTH * self._sim.image_scale
        # Drawing every value's noise anew would cost more than rendering, so sensors read a random window.
        values = max(self._height * self._width * 3, self._sim.lidar_beams)
        noise = np.random.default_rng(0).standard_normal(_NOISE_OFFSETS + values, np.float32)
        self._pixel_noise = noise * np.float32(255 * self._sim.pixel_noise)
        self._range_noise = noise * np.float32(self._sim.range_noise)
        self.reset(world.home, np.random.default_rng(0))

    def reset(self, pose: Sequence[float], rng: np.random.Generator) -> None:
        """Put the robot down at rest, with its odometry at zero."""
        self._rng = rng
        self.pose = (float(pose[0]), float(pose[1]), math.remainder(pose[2], math.tau))
        self.odom = (0.0, 0.0, 0.0)
        self.velocity = (0.0, 0.0)
        self.crashed = False
        self.travelled = 0.0
        self._slip = (0.0, 0.0)
        self._slip_lasts = 0.0

    def execute(self, speed: float, turn_rate: float) -> float:
        """Carry out one action, timed or to its setpoint. Return how long it took."""
        if self._task.action_mode == "timed":
            self.drive(speed, turn_rate, self._task.step_interval)
            return self._task.step_interval
        command = self._robot.within_limits(speed, turn_rate)
        lag, duration = math.exp(-SETPOINT_TICK / _MOTOR_LAG), 0.0
        while True:
            speed, turn_rate = (
                goal + lag * (now - goal) for now, goal in zip(self.velocity, command, strict=True)
            )
            self.drive(speed, turn_rate, SETPOINT_TICK)
            duration += SETPOINT_TICK
            if self.crashed or near_setpoint(self.velocity, command):
                return duration

    def drive(self, speed: float, turn_rate: float, duration: float) -> None:
        """Hold a command for up to one step interval. A crash stops the robot until the next reset."""
        if self.crashed:
            return
        sim, half_axle = self._sim, self._robot.wheel_separation / 2
        if self._slip_lasts < 1e-9:
            self._slip = self._rng.normal(0.0, sim.wheel_noise), self._rng.normal(0.0, sim.wheel_noise)
            self._slip_lasts = self._task.step_interval
        self._slip_lasts -= duration
        speed, turn_rate = self.velocity = self._robot.within_limits(speed, turn_rate)
        left = (speed - turn_rate * half_axle) * (1 + self._slip[0])
        right = (speed + turn_rate * half_axle) * (1 + self._slip[1]) * (1 + sim.wheel_mismatch)
        distance = (left + right) / 2 * duration / sim.odometry_scale
        turn = (right - left) / (2 * half_axle) * duration / sim.odometry_scale
        share, self.crashed = sweep(self._shapes, self._robot.radius, *self.pose, distance, turn)
        self.pose = follow_arc(*self.pose, share * distance, share * turn)
        self.odom = follow_arc(*self.odom, share * speed * duration, share * turn_rate * duration)
        self.travelled += share * abs(distance)
        if self.crashed:
            self.velocity = (0.0, 0.0)

    def scan(self) -> RawScan:
        noise = self._range_noise[self._noise_offset() :]
        mount = self._mount(self._robot.lidar_x, self._robot.lidar_z)
        ranges = cast_lidar(self._shapes, *mount, self._beams, noise, MIN_RANGE, MAX_RANGE)
        return RawScan(ranges, 0.0, self._increment)

    def image(self) -> np.ndarray:
        noise = self._pixel_noise[self._noise_offset() :]
        mount, fov = self._mount(self._robot.camera_x, self._robot.camera_z), self._robot.camera_fov
        return render_camera(self._shapes, self._texels, *mount, fov, self._height, self._width, noise)

    def _noise_offset(self) -> int:
        return int(self._rng.random() * _NOISE_OFFSETS)

    def _mount(self, ahead: float, up: float) -> tuple[float, float, float, float]:
        x, y, yaw = self.pose
        return x + ahead * math.cos(yaw), y + ahead * math.sin(yaw), up, yaw
