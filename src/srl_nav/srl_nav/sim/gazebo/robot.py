"""A robot in a paused Gazebo, which moves only when it is stepped."""

import math
from collections.abc import Sequence
from typing import Protocol

import cv2
import numpy as np

from srl_nav.geometry.poses import between
from srl_nav.params.schema import Params
from srl_nav.sensing.scan import RawScan
from srl_nav.sim.collision import sweep
from srl_nav.sim.gazebo.sdf import PHYSICS_STEP, iterations_per_frame
from srl_nav.sim.robot import SimulatedRobot
from srl_nav.sim.world import World

Pose = tuple[float, float, float]


class Link(Protocol):
    """A way to reach Gazebo: its own transport, or the ROS bridge."""

    def advance(self, speed: float, turn_rate: float, iterations: int) -> tuple[Pose, Pose]:
        """Run physics steps under a command. Return the true pose and the wheels' odometry after them."""

    def teleport(self, pose: Sequence[float]) -> None:
        """It takes effect in the next physics step."""

    def frame(self) -> tuple[RawScan, np.ndarray]:
        """The scan and the RGB image that fell due in the last physics step."""

    def close(self) -> None: ...


class GazeboRobot(SimulatedRobot):
    """Noise is added here and not by Gazebo, so that it is seeded and equal to the built-in simulator's."""

    def __init__(self, world: World, params: Params, link: Link, stepped: bool = True) -> None:
        super().__init__(world, params)
        self._link, self._period = link, iterations_per_frame(params, stepped)
        self._until_frame = self._period
        self._command = (0.0, 0.0)
        self._frame: tuple[RawScan, np.ndarray] | None = None
        self._owed = 0.0  # physics steps that rounding has left over

    def reset(self, pose: Sequence[float], rng: np.random.Generator) -> None:
        super().reset(pose, rng)
        self._command, self._frame, self._owed = (0.0, 0.0), None, 0.0
        # A teleport keeps the body's speed, so brake first.
        self._advance((0.0, 0.0), self._until_frame or self._period)
        self._link.teleport(pose)
        self.pose = self._advance((0.0, 0.0), self._period)

    def close(self) -> None:
        self._link.close()

    def _advance(self, command: tuple[float, float], iterations: int) -> Pose:
        self._until_frame, self._frame = (self._until_frame or self._period) - iterations, None
        pose, self._wheels = self._link.advance(*command, iterations)
        return pose

    def _move(self, distance: float, turn: float, duration: float) -> tuple[float, float]:
        """It never passes a frame that has not been read, so a slow Gazebo slows time and skips nothing."""
        self._command = distance / duration, turn / duration
        wanted = duration / PHYSICS_STEP + self._owed
        self._owed = wanted - round(wanted)
        iterations = min(round(wanted), self._until_frame or (self._period if self._frame else 0))
        if not iterations:
            return 0.0, 0.0
        before, wheels = self.pose, self._wheels
        self.pose = self._advance(self._command, iterations)
        self.crashed = sweep(self._shapes, self._robot.radius, *before, *_arc_between(before, self.pose))[1]
        return _arc_between(wheels, self._wheels)

    def drive(self, speed: float, turn_rate: float, duration: float) -> None:
        if not self._until_frame:
            self._sensed()
        super().drive(speed, turn_rate, duration)

    def _sensed(self) -> tuple[RawScan, np.ndarray]:
        if self._until_frame and not self.crashed:
            self._owed = 0.0
            self._roll(self.velocity, self._until_frame * PHYSICS_STEP)
        if self._until_frame:
            self._advance((0.0, 0.0), self._until_frame)
        self._frame = self._frame or self._link.frame()
        return self._frame

    def _cast(self, noise: np.ndarray) -> RawScan:
        scan = self._sensed()[0]
        return scan._replace(ranges=scan.ranges + noise[: len(scan.ranges)])

    def _render(self, noise: np.ndarray) -> np.ndarray:
        image = cv2.resize(self._sensed()[1], (self._width, self._height), interpolation=cv2.INTER_AREA)
        lit = image * np.multiply(self._sim.tint, self._sim.light) + noise[: image.size].reshape(image.shape)
        return np.clip(lit + 0.5, 0, 255).astype(np.uint8)


def _arc_between(first: Pose, second: Pose) -> tuple[float, float]:
    """The length and turn of the arc that joins two nearby poses."""
    x, y, turn = between(first, second).tolist()
    return (x * math.cos(turn / 2) + y * math.sin(turn / 2)) / float(np.sinc(turn / math.tau)), turn
