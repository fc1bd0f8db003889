"""What both simulators share: a robot that takes speed commands, with its noise and its faults."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from srl_nav.geometry.poses import between
from srl_nav.params.schema import Params
from srl_nav.sensing.image import FLOOR_SCALE, IMAGE_HEIGHT, IMAGE_WIDTH
from srl_nav.sensing.lidar import in_lidar_axes
from srl_nav.sensing.observation import FloorViews, Observation, observe
from srl_nav.sensing.scan import RawScan
from srl_nav.sim.collision import follow_arc
from srl_nav.sim.lidars import as_reported, beam_layout, resampled
from srl_nav.sim.motors import Motors
from srl_nav.sim.world import World
from srl_nav.task.actions import SETPOINT_TICK, near_setpoint

_MOTOR_LAG = 0.15  # s; only setpoint actions feel it
NOISE_OFFSETS = 1 << 16


@lru_cache(maxsize=8)
def noise_table(values: int, sigma: float) -> np.ndarray:
    """Drawing every value's noise anew would cost more than rendering, so sensors read a random window."""
    return np.random.default_rng(0).standard_normal(NOISE_OFFSETS + values, np.float32) * np.float32(sigma)


def image_scale(params: Params) -> int:
    return max(params.sim.image_scale, FLOOR_SCALE * params.watches_floor)


class SimulatedRobot:
    def __init__(self, world: World, params: Params) -> None:
        self._shows_floor = params.watches_floor
        self._world, self._shapes = world, world.scene.shapes
        self._robot, self._sim, self._task = params.robot, params.sim, params.task
        self._sees_true_pose, self._map_frame = params.sees_true_pose, world.frame(params)
        self._height, self._width = IMAGE_HEIGHT * image_scale(params), IMAGE_WIDTH * image_scale(params)
        self._pixel_noise = noise_table(self._height * self._width * 3, 255 * self._sim.pixel_noise)
        self._range_noise = noise_table(max(self._sim.lidar_beams, 404), self._sim.range_noise)

    def reset(self, pose: Sequence[float], rng: np.random.Generator) -> None:
        """Put the robot down at rest, with its odometry at zero."""
        self._rng = rng
        self.pose = (float(pose[0]), float(pose[1]), math.remainder(pose[2], math.tau))
        self.odom = (0.0, 0.0, 0.0)
        self.velocity = (0.0, 0.0)
        self.crashed = False
        self.travelled = self.time = 0.0
        self.swept_from: np.ndarray | None = None  # by odometry, of the last scan
        self._motors = Motors(
            self._robot.wheel_separation / 2,
            self._robot.max_speed,
            self._sim.command_delay,
            self._sim.acceleration,
        )
        self._floor = FloorViews()
        self._slip = (0.0, 0.0)
        self._slip_lasts = 0.0

    def execute(self, speed: float, turn_rate: float) -> float:
        """Carry out one action, timed or to its setpoint. Return how long it took."""
        if self._task.action_mode == "timed":
            self.drive(speed, turn_rate, self._task.step_interval)
            return self._task.step_interval
        command, ramp = self._robot.within_limits(speed, turn_rate), self.velocity
        lag, duration = math.exp(-SETPOINT_TICK / _MOTOR_LAG), 0.0
        while True:
            ramp = command[0] + lag * (ramp[0] - command[0]), command[1] + lag * (ramp[1] - command[1])
            self.drive(*ramp, SETPOINT_TICK)
            duration += SETPOINT_TICK
            if self.crashed or near_setpoint(self.velocity, command):
                return duration

    def drive(self, speed: float, turn_rate: float, duration: float) -> None:
        """Hold a command for up to one step interval. A crash stops the robot until the next reset."""
        if self._slip_lasts < 1e-9:
            sigma = self._sim.wheel_noise
            self._slip = self._rng.normal(0.0, sigma), self._rng.normal(0.0, sigma)
            self._slip_lasts = self._task.step_interval
        self._slip_lasts -= duration
        self.time += duration
        for velocity, length in self._motors.follow(self._robot.within_limits(speed, turn_rate), duration):
            if not self.crashed:
                self._roll(velocity, length)

    def scan(self) -> RawScan:
        """As the lidar's driver reports it."""
        return in_lidar_axes(self._scan(), self._robot)

    def _scan(self) -> RawScan:
        noise = self._range_noise[int(self._rng.random() * NOISE_OFFSETS) :]
        ideal = self._sim.lidar == "ideal"
        scan = self._cast(noise) if ideal else self._sweep(noise, *beam_layout(self._sim, self._rng))
        return as_reported(scan, self._sim, self._rng)

    def image(self) -> np.ndarray:
        return self._as_mounted(self._image())

    def _image(self) -> np.ndarray:
        return self._render(self._pixel_noise[int(self._rng.random() * NOISE_OFFSETS) :])

    def _as_mounted(self, image: np.ndarray) -> np.ndarray:
        return image[::-1, ::-1].copy() if self._robot.camera_upside_down else image

    def observe(self, whole: bool = True) -> Observation:
        """The raw readings stay in `sensed`. Only the ground-truth baseline gets the true pose."""
        image, scan = self._image(), self._scan()
        self.sensed = self._as_mounted(image), in_lidar_axes(scan, self._robot)
        seen = observe(image, scan, self.odom, self.swept_from, self._robot if whole else None, self.time)
        if self._shows_floor:
            seen = seen._replace(floor=self._floor.of(image, self.odom, self.time))
        if self._sees_true_pose:
            seen = seen._replace(true_pose=between(self._map_frame, self.pose).astype(np.float32))
        return seen

    def close(self) -> None:
        """End whatever was started for this robot."""

    def _roll(self, velocity: tuple[float, float], duration: float) -> None:
        """The ground sees each wheel's travel times a gain, of which odometry knows nothing."""
        sim, half_axle = self._sim, self._robot.wheel_separation / 2
        left_gain = (1 + self._slip[0]) / sim.odometry_scale
        right_gain = (1 + self._slip[1]) * (1 + sim.wheel_mismatch) / sim.odometry_scale
        left = (velocity[0] - velocity[1] * half_axle) * left_gain * duration
        right = (velocity[0] + velocity[1] * half_axle) * right_gain * duration
        distance, turn = self._move((left + right) / 2, (right - left) / (2 * half_axle), duration)
        left, right = (distance - turn * half_axle) / left_gain, (distance + turn * half_axle) / right_gain
        sensed = (
            turn + sim.gyro_drift * duration if sim.heading == "gyro" else (right - left) / (2 * half_axle)
        )
        self.odom = follow_arc(*self.odom, (left + right) / 2, sensed)
        self.travelled += abs(distance)
        self.velocity = (0.0, 0.0) if self.crashed else velocity

    def _move(self, distance: float, turn: float, duration: float) -> tuple[float, float]:
        """Try to drive an arc, and set `pose` and `crashed`. Return the arc that the wheels really made."""
        raise NotImplementedError

    def _cast(self, noise: np.ndarray) -> RawScan:
        raise NotImplementedError

    def _sweep(self, noise: np.ndarray, first: float, increment: float, count: int) -> RawScan:
        """A real lidar's beams."""
        return resampled(self._cast(noise), first, increment, count)

    def _render(self, noise: np.ndarray) -> np.ndarray:
        raise NotImplementedError
