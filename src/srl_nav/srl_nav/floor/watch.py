"""Watches the floor ahead of a driving robot. It keeps a frame of its own, so it works with no map."""

import math
from collections import deque
from copy import copy

import numpy as np

from srl_nav.floor.calibration import Calibration
from srl_nav.floor.inputs import Lens, Mount, lidar_nearness, network_inputs, slopes_of
from srl_nav.floor.memory import BEAMS, LowThings, sighting_of
from srl_nav.floor.network import FloorNetwork
from srl_nav.geometry.poses import are_near, between, compose, from_frame, to_frame
from srl_nav.params.schema import RobotParams
from srl_nav.planning.costmap import NO_POINTS
from srl_nav.planning.path import Path
from srl_nav.sensing.freeze import CAMERA_MOVED, FreezeWatch
from srl_nav.sensing.image import FLOOR_SHAPE, is_dark
from srl_nav.sensing.observation import PLACEHOLDER, FloorView, Observation
from srl_nav.sensing.rays import echoes

NO_CAMERA = "the camera is dark, frozen, missing or too coarse, so it drives by lidar and sees no low things"
_SILENCE, _AT_REST_EVERY = 1.0, 0.5  # s
_BASELINE, _SAME_WAY = (0.04, 0.13, 0.3), 0.45  # least, wanted and most m to an earlier view; rad
_STALE = 8.0  # s; an older view may show a thing that has since been taken away
_NOISE = 12  # of a pixel
_MARGIN = 0.02  # m by which a thing may be nearer than it seems
_HIDDEN_DEPTH = 0.35  # m that a thing may reach beyond what has been seen of it
_LOOKS_A_SPOT = 3
_LOOK_EVERY = 0.1  # m
_HELD = 8.0  # s on one spot with a path to follow, after which it doubts what holds it there


class NoWatch:
    """For a robot that drives by lidar alone. Points are in the robot's frame."""

    things = certain = plain = NO_POINTS
    trouble = ""

    def see(self, observation: Observation, pose: np.ndarray | None, moving: np.ndarray) -> None:
        """`pose` is on the map, if that is sure. `moving` are the lidar's echoes from whatever moves."""

    def obstacles(self) -> np.ndarray:
        """The things nearby, with a margin."""
        return NO_POINTS

    def turn_to_look(self, path: Path, pose: np.ndarray) -> float:
        """The turn that it needs before the robot follows this path; mostly 0."""
        return 0.0

    def warm_up(self) -> None:
        """On a watch that is then thrown away."""


class FloorWatch(NoWatch):
    def __init__(self, robot: RobotParams, network: FloorNetwork, mount: Mount | None = None) -> None:
        self._robot, self._network, self.calibration = robot, network, Calibration(robot, mount)
        self._memory = self._before_repeats = LowThings(math.tan(robot.camera_fov / 2))
        self._freeze = FreezeWatch(CAMERA_MOVED, _NOISE)
        self._views: deque[tuple[np.ndarray, np.ndarray, float]] = deque(maxlen=12)  # from where, and when
        self._pose = np.zeros(3)
        self._odom: np.ndarray | None = None
        self._sure: tuple[np.ndarray, np.ndarray, float] | None = None  # last on the map, in its frame, when
        self._was_sure, self._shown_at, self._judged_at = False, -math.inf, -math.inf
        self._now = self._stamp = self._elapsed = 0.0
        self._look: float | None = None  # the heading that it turns to
        self._held_for = 0.0
        self._spot, self._looks_here, self._hidden = np.zeros(2), 0, NO_POINTS

    def see(self, observation: Observation, pose: np.ndarray | None, moving: np.ndarray) -> None:
        self._elapsed = min(max(observation.stamp - self._stamp, 0.0), _SILENCE)
        now = self._now = self._now + self._elapsed
        self._stamp = observation.stamp
        self._follow(observation.odom, pose, now)
        view = observation.floor
        if view and not is_dark(view.pixels) and observation.rays is not None and not self._is_frozen(view):
            self._shown_at = now
            self._judge(view.pixels, between(observation.odom, view.odom), observation.rays, moving, now)
        self.trouble = NO_CAMERA if now - self._shown_at > _SILENCE else ""
        if len(self.things):  # the floor that it crosses is floor
            self._memory.clear_around(self._pose, self._robot.body_width / 2)
        points = self._memory.points
        self.things = self.certain = self.plain = NO_POINTS
        if len(points):
            kinds = points, self._memory.certain, self._memory.plain
            self.things, self.certain, self.plain = (to_frame(self._pose, each) for each in kinds)
        if math.dist(self._spot, self._pose[:2]) > _LOOK_EVERY:
            self._spot, self._looks_here, self._held_for = self._pose[:2], 0, 0.0
        self._hidden, radius = NO_POINTS, self._robot.radius + _MARGIN
        if len(points) and not self.trouble and self._looks_here <= _LOOKS_A_SPOT:
            self._hidden = to_frame(self._pose, self._memory.hidden(self._pose, radius, _HIDDEN_DEPTH))

    def obstacles(self) -> np.ndarray:
        if not len(self.things):
            return NO_POINTS
        lengths = np.hypot(*self.things.T)
        nearer = self.things * (1 - _MARGIN / (lengths[:, None] + _MARGIN))
        return np.concatenate([nearer[lengths < 1.3], self._hidden])

    def turn_to_look(self, path: Path, pose: np.ndarray) -> float:
        """The far side of a thing is hidden, and out of view by the time that the robot rounds it."""
        self._held_for += self._elapsed
        if self._held_for > _HELD:
            self._memory.doubt_around(self._pose, 0.5)
            self._held_for = 0.0
        if self.trouble:  # the view that it waits for would never come
            self._look = None
        elif self._look is None and len(self._memory):
            self._look = self._heading_to_look(to_frame(pose, path.points[:6]))
        turn = 0.0 if self._look is None else math.remainder(self._look - self._pose[2], math.tau)
        if abs(turn) < 0.12 and self._judged_at == self._now:
            self._look = None
            return 0.0
        return turn

    def warm_up(self) -> None:
        view = FloorView(np.full(FLOOR_SHAPE, 100, np.uint8), PLACEHOLDER.odom)
        self.see(PLACEHOLDER.with_rays(self._robot)._replace(floor=view), None, NO_POINTS)
        self._memory.hidden(self._pose, 0.2, _HIDDEN_DEPTH)

    def _follow(self, odom: np.ndarray, pose: np.ndarray | None, now: float) -> None:
        """By the map, which does not drift, and by odometry while that is not sure."""
        motion, self._odom = np.zeros(3) if self._odom is None else between(self._odom, odom), odom
        self._pose = compose(self._pose, motion)
        if pose is not None and self._sure:
            by_map = compose(self._sure[1], between(self._sure[0], pose))
            if not are_near(by_map, self._pose):  # it has been carried
                self._memory.forget_before(self._sure[2])
                self._views.clear()
            elif self._was_sure:
                self._pose = by_map
        self._was_sure, self._sure = pose is not None, self._sure if pose is None else (pose, self._pose, now)

    def _is_frozen(self, view: FloorView) -> bool:
        """Such a view moves with the robot, and so shows things that are not there. They are taken back."""
        was_frozen, is_frozen = self._freeze.is_frozen, self._freeze.see(view.pixels, view.odom)
        if not self._freeze.is_repeat:
            self._before_repeats = copy(self._memory)
        elif is_frozen and not was_frozen:
            self._memory = self._before_repeats
        return is_frozen

    def _judge(
        self, pixels: np.ndarray, taken_from: np.ndarray, rays: np.ndarray, moving: np.ndarray, now: float
    ) -> None:
        robot, camera = self._robot, compose(taken_from, self._robot.camera)
        here = compose(self._pose, camera)
        change = np.abs(between(self._views[-1][1], here)) if self._views else np.ones(3)
        novelty = min(float(change @ (25, 25, 6)), 1.0)
        if novelty < 0.4 and now - self._judged_at < _AT_REST_EVERY:
            return
        nearness, self._judged_at = lidar_nearness(rays, robot, camera), now
        if novelty >= 0.4:
            self.calibration.see(pixels, nearness)
        lens, (earlier, motion) = Lens.of(robot, self.calibration.mount), self._earlier(pixels, here)
        sighting = sighting_of(
            self._network.chances(network_inputs(pixels, earlier, motion, nearness, lens)), nearness
        )
        if sighting.evidence.any():
            feet = from_frame(
                camera, sighting.foot[:, None] * np.column_stack([np.ones(BEAMS), slopes_of(robot, BEAMS)])
            )
            # A walker's foot may be well ahead of the leg that the lidar sees.
            sighting.evidence[(_nearest(feet, echoes(rays)) < 0.06) | (_nearest(feet, moving) < 0.3)] = 0.0
        self._memory.see(here, sighting, max(novelty, 0.4), now)
        if novelty >= 0.4:
            self._views.append((pixels, here, now))

    def _earlier(self, pixels: np.ndarray, camera: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The view that best shows how the floor moves, and the motion since; this one, if none does."""
        found, (least, wanted, most) = (pixels, np.zeros(3)), _BASELINE
        for view, pose, taken_at in reversed(self._views):
            if self._now - taken_at > _STALE:
                break
            motion = between(pose, camera)
            if least < motion[0] < most and abs(motion[2]) < _SAME_WAY:
                found = view, motion
                if motion[0] > wanted:
                    break
        return found

    def _heading_to_look(self, path: np.ndarray) -> float | None:
        """Once it has met a thing it looks round every corner. That would slow a tidy home by 5%."""
        radius, beyond = self._robot.radius, math.inf if self._memory.is_cluttered else _HIDDEN_DEPTH
        unseen = to_frame(
            self._pose, self._memory.hidden(self._pose, radius + _MARGIN, beyond, glimpses=True)
        )
        swept = np.concatenate(
            [
                self._hidden[_nearest(self._hidden, path) < radius + 1.5 * _MARGIN],
                unseen[_nearest(unseen, path) < radius],
            ]
        )
        bearings = np.arctan2(swept[:, 1], swept[:, 0]) - self._robot.camera_yaw
        if not len(beside := bearings[np.abs(bearings) > 0.3]) or self._looks_here >= _LOOKS_A_SPOT:
            self._looks_here += bool(len(swept))
            return None
        self._looks_here += 1
        return float(self._pose[2] + beside[np.abs(beside).argmax()])


def _nearest(points: np.ndarray, others: np.ndarray) -> np.ndarray:
    return np.linalg.norm(points[:, None] - others, axis=2).min(axis=1, initial=np.inf)
