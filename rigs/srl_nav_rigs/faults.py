"""Faults injected into a simulated robot behind the guard, while a driver does its best to crash it."""

import math
from collections import deque
from functools import cache

import numpy as np

from srl_nav.geometry.poses import from_frame, to_frame
from srl_nav.params.loading import load_params, override
from srl_nav.safety.guard import STOP, CommandGuard
from srl_nav.sensing.lidar import in_robot_axes
from srl_nav.sim.collision import clearance
from srl_nav.sim.simulator import Simulator
from srl_nav_rigs.worlds import square, world_of

STEP, TICK = 0.01, 0.05
BLIND_UNDER = {"lds01": 0.12, "lds02": 0.16, "lds03": 0.1}
# These must end in a stop. The others must only end without a crash.
STOPPING = (
    "silent_lidar",
    "frozen_lidar",
    "blind_lidar",
    "silent_driver",
    "nonsense",
    "emergency",
    "watchdog",
)
KINDS = (
    *STOPPING,
    "late_scans",
    "wheel_limit",
    "narrow_lidar",
    "masked_sector",
    "mounting",
    "posts",
    "thin_leg",
    "blind_zone",
    "spinning_wheels",
)


@cache
def _world(kind, radius):
    thing = {"cylinder": 0.005} if kind == "thin_leg" else {"box": [0.3, 0.3]}
    return world_of(square(2.2, obstacles=[thing | {"at": [0.0, 0.0]}], start=[1.5, 1.5, 0.0]), radius)


@cache
def _params(build, lidar):
    """The slowest wheels that the guard's defaults allow for."""
    return load_params(
        build, overrides={"sim.lidar": lidar, "sim.command_delay": 0.15, "sim.acceleration": 1.5}
    )


class Trial:
    def __init__(self, kind, lidar, seed):
        self.kind, self.rng = kind, np.random.default_rng([seed, KINDS.index(kind)])
        rng, params = self.rng, _params(("default", "burger")[seed % 2], lidar)
        self.guard, self.period, self.blind = CommandGuard(params), params.sim.scan_period, BLIND_UNDER[lidar]
        if kind == "mounting":  # as tf would tell it
            mounting = {"lidar_yaw": rng.uniform(-3.1, 3.1), "lidar_upside_down": bool(rng.integers(2))}
            mounting |= {"lidar_x": rng.uniform(-0.03, 0.03), "lidar_y": rng.uniform(-0.04, 0.04)}
            params = override(params, {f"robot.{key}": value for key, value in mounting.items()})
            self.guard.mount(params.robot)
        self.build, self.world = params.robot, _world(kind, params.robot.radius)
        self.robot, self.view = Simulator(self.world, params), rng.choice([math.pi / 2, 0.75 * math.pi])
        backs = kind in ("narrow_lidar", "masked_sector") or (kind != "blind_zone" and rng.random() < 0.25)
        bearing, distance = rng.uniform(-3.1, 3.1), rng.uniform(0.65, 0.9) + 0.5 * (kind == "blind_zone")
        heading = bearing + (0 if backs else math.pi) + rng.uniform(-0.2, 0.2)
        self.robot.reset((distance * math.cos(bearing), distance * math.sin(bearing), heading), rng)
        self.start, self.speed = self.robot.pose, -9.0 if backs else 9.0
        self.turn_rate = rng.uniform(-1.0, 1.0) * (1.0 if kind == "wheel_limit" else 0.15)
        self.begins, self.foot_speed = rng.uniform(0.6, 1.2), rng.uniform(0.3, 1.5)
        self.lateness, self.frozen, self.contact = rng.uniform(0.05, 0.4), None, False
        self.knowable = self.stopped = math.inf
        self.least, self.reason = math.inf, ""

    @property
    def crashed(self):
        return self.robot.crashed or self.contact

    @property
    def stop_time(self):
        return round(max(self.stopped - self.knowable, 0.0), 3)

    def run(self):
        kind, guard, under_way, stamp, command = self.kind, self.guard, deque(), 0.0, STOP
        phase, pose = int(self.rng.integers(5)), self.robot.pose
        for step in range(round({"spinning_wheels": 11.5, "blind_zone": 8.0}.get(kind, 4.0) / STEP)):
            now = step * STEP
            begun, is_tick = now >= self.begins, step % round(TICK / STEP) == phase
            if step % round(self.period / STEP) == 0:
                if begun and kind in ("silent_lidar", "frozen_lidar", "blind_lidar", "spinning_wheels"):
                    self.knowable = min(self.knowable, now)
                if not (begun and kind == "silent_lidar"):
                    under_way.append(
                        (now + self.lateness * (begun and kind == "late_scans"), now, self._scan(now))
                    )
            while under_way and under_way[0][0] <= now:
                _, stamp, scan = under_way.popleft()
                guard.see(scan, stamp, now)
                is_tick = True
            if is_tick:
                if begun and kind in ("nonsense", "emergency", "watchdog"):
                    self.knowable = min(self.knowable, now)
                if not begun and kind == "silent_driver":
                    self.knowable = now + TICK  # when its next repeat is due
                self._offer(now, stamp, begun)
                command, reason = guard.decide(now, "no watchdog" * (begun and kind == "watchdog"))
                self.reason = reason or self.reason
                self.stopped = min(self.stopped, now) if command == STOP else math.inf
                self.contact |= self.build.faster_wheel(*command) > self.build.max_speed
            if begun and kind == "spinning_wheels":
                self.robot.reset(pose, self.rng)
            else:
                self.robot.drive(*command, STEP)
                pose = self.robot.pose
            self.least = min(self.least, clearance(self.world.scene.shapes, *pose[:2]) - self.build.radius)
        self.contact |= kind == "blind_zone" and to_frame(self.start, pose[:2])[0] > 0.004
        return self

    def _offer(self, now, stamp, begun):
        self.guard.emergency = begun and self.kind == "emergency"
        waits = self.kind == "blind_zone" and now < self.begins + 1.0 / self.foot_speed + self.period
        if not (waits or (begun and self.kind == "silent_driver")):
            speed = math.nan if begun and self.kind == "nonsense" else self.speed
            self.guard.offer(speed, self.turn_rate * 9 / 0.26, stamp, now)

    def _scan(self, now):
        scan, kind, build = self.robot.scan(), self.kind, self.build
        ranges, begun = scan.ranges.copy(), now >= self.begins
        angles = (in_robot_axes(scan, build).angles + math.pi) % math.tau - math.pi
        if kind == "narrow_lidar":
            order = np.argsort(angles)[np.abs(np.sort(angles)) < self.view]
            return scan._replace(ranges=ranges[order], angle_min=angles[order[0]])
        if kind == "masked_sector":
            ranges[np.abs(angles) > self.view] = np.nan
        if kind == "posts":  # on the body's very edge, so that noise puts half their echoes outside it
            for angle in (0.9, -0.9, 2.2, -2.2):
                lengths = np.linspace(0, 0.3, 301)
                inside = build.outside_body(
                    build.lidar_x + lengths * math.cos(angle), lengths * math.sin(angle)
                )
                beams, length = np.abs(angles - angle) < 0.07, lengths[inside < 0].max()
                ranges[beams] = (length + self.rng.normal(0, 0.008, beams.sum())) * (length > self.blind)
        if kind == "blind_zone" and begun:  # a foot steps up to the robot, and stays
            nearest = max(self.blind - 0.03, build.body_front - build.lidar_x + 0.005)
            foot = from_frame(
                self.start,
                (build.lidar_x + 0.05 + max(nearest, 1 - self.foot_speed * (now - self.begins)), 0),
            )
            x, y = to_frame(self.robot.pose, foot) - build.lidar
            along, across = x * np.cos(angles) + y * np.sin(angles), y * np.cos(angles) - x * np.sin(angles)
            beams = (np.abs(across) < 0.05) & (along > 0)
            lengths = along[beams] - np.sqrt(0.05**2 - across[beams] ** 2)
            ranges[beams] = np.where(lengths < self.blind + 0.02, 0.0, lengths)
        if kind == "blind_lidar" and begun:
            ranges[:] = 0.0
        if not (kind == "frozen_lidar" and begun):
            self.frozen = scan._replace(ranges=ranges)
        return self.frozen
