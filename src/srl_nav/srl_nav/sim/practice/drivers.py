"""Compiled drives of many robots in one scene. They see and steer by the code that drives a real one."""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from srl_nav.mapping.recent_scans import RecentScans, add_scan, no_scans
from srl_nav.params.schema import Params
from srl_nav.planning.path import SPACING, guidance_along, nearest_ahead, seen_from
from srl_nav.policy.features import FEATURES, features_of
from srl_nav.policy.window import ACTIONS, Build, lead, window
from srl_nav.sim.casting import cast_lidar
from srl_nav.sim.collision import clearance, follow_arc
from srl_nav.sim.lidars import LIDARS
from srl_nav.sim.people import PERSON, moves_into, place_people, swept_legs, walk
from srl_nav.sim.practice.scenes import Scene, draw_scene

GOING, CUT_SHORT, ARRIVED, CRASHED = range(4)
# Rewards are in seconds lost against driving along the path at top speed.
_CRASH = 15.0
_NEAR_PEOPLE, _PERSONAL_SPACE = 1.0, 0.4  # a second at top speed towards a leg that touches; m
_NEAR_WALLS, _ASIDE, _SWERVE = 1.5, 0.08, 0.15  # a second at the margin; a second off the path; a rad/s
_QUEUE, _LONGEST_EPISODE = 5, 90.0  # commands on their way to the wheels; s
_RANGE = 4.0  # m; the network sees less far
_DRIVER = np.dtype(
    [
        *((name, float, 3) for name in ("pose", "odom", "error")),
        *((name, float) for name in ("speed", "turn_rate", "time", "delay", "acceleration")),
        *((name, int) for name in ("at", "end", "people")),
        ("sent", float, (_QUEUE, 2)),
        ("commands", float, ACTIONS.shape),
    ]
)


class Body(NamedTuple):
    build: Build
    radius: float  # at which it crashes
    wall_margin: float
    lidar: tuple[float, float, float]
    period: float
    beams: np.ndarray
    range_error: float
    dropout: float


class Drivers:
    """Each has people of its own, and begins a new path when one ends."""

    def __init__(self, params: Params, count: int, rng: np.random.Generator) -> None:
        robot, build, lidar = params.robot, Build.of(params), LIDARS[rng.choice(list(LIDARS))]
        angles = math.tau / lidar.beams * np.arange(lidar.beams)
        beams, mount = np.array([np.cos(angles), np.sin(angles)]), (*robot.lidar, robot.lidar_z)
        faults = rng.uniform(0.2, 1.2) * lidar.error, rng.uniform(0.0, 0.08)
        body = Body(build, robot.radius, params.practice.margin, mount, lidar.period, beams, *faults)
        scene = draw_scene(build.radius, rng)
        crowds = np.zeros((count, scene.crowd), PERSON)
        self._state = body, scene, np.zeros(count, _DRIVER), crowds, no_scans(count), rng.spawn(1)[0]
        self.period = lidar.period
        self.features = self.step(np.zeros(count, int))[0]  # with no path, each begins one

    def step(self, actions: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """What each then sees, its reward, and how the step ended."""
        self.features, rewards, ends = _step_all(*self._state, actions)
        return self.features, rewards, ends


@njit(cache=True, nogil=True)
def _step_all(
    body: Body,
    scene: Scene,
    drivers: np.ndarray,
    crowds: np.ndarray,
    scans: RecentScans,
    rng: np.random.Generator,
    actions: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    features = np.empty((len(drivers), FEATURES), np.float32)
    rewards, ends = np.zeros(len(drivers), np.float32), np.full(len(drivers), CUT_SHORT)
    for index in range(len(drivers)):
        driver, recent = (
            drivers[index],
            RecentScans(scans.rays[index], scans.counts[index], scans.times[index]),
        )
        if driver.end:
            people = crowds[index, : driver.people]
            rewards[index], ends[index] = _drive(body, scene, driver, people, actions[index], rng)
        if ends[index] != GOING:
            _begin(body, scene, driver, crowds[index], rng)
            recent.counts[:], recent.times[:] = 0, -np.inf
        features[index] = _look(body, scene, driver, crowds[index, : driver.people], recent, rng)
    return features, rewards, ends


@njit(cache=True)
def _begin(body: Body, scene: Scene, driver: np.record, crowd: np.ndarray, rng: np.random.Generator) -> None:
    driver.at, driver.end = scene.paths[int(rng.random() * len(scene.paths))]
    driver.pose[:2], driver.pose[2] = scene.points[driver.at], 2 * math.pi * rng.random()
    driver.odom[:] = driver.error[:] = driver.sent[:] = 0.0
    driver.speed = driver.turn_rate = driver.time = 0.0
    driver.delay = 0.15 * rng.random() if rng.random() < 0.7 else 0.35 * rng.random()
    driver.acceleration = 1.5 + 2.0 * rng.random()
    driver.people = 0 if rng.random() < 0.1 else 1 + int(math.sqrt(rng.random()) * len(crowd))
    place_people(crowd, scene.walkways, driver.pose, body.radius, rng)
    for person in crowd:  # some brush past it
        person.keeps -= 0.12 * (rng.random() < 0.1)


@njit(cache=True)
def _look(
    body: Body,
    scene: Scene,
    driver: np.record,
    people: np.ndarray,
    recent: RecentScans,
    rng: np.random.Generator,
) -> np.ndarray:
    (x, y, yaw), (ahead, left, height), count = driver.pose, body.lidar, body.beams.shape[1]
    x, y = x + ahead * math.cos(yaw) - left * math.sin(yaw), y + ahead * math.sin(yaw) + left * math.cos(yaw)
    shapes = np.concatenate((scene.shapes, swept_legs(people, driver.pose, body.period)))
    ranges = cast_lidar(shapes, x, y, height, yaw, body.beams, np.zeros(count, np.float32), 0.0, _RANGE)
    rays, kept = np.empty((count, 3), np.float32), 0
    for beam in range(count):
        length, draw = ranges[beam], rng.standard_normal()
        if rng.random() >= body.dropout and length > 0:
            sigma = 0.01 if length < 0.5 else math.sqrt(0.01**2 + (length * body.range_error / 3) ** 2)
            rays[kept, 2], length = length < np.inf, length + draw * sigma if length < np.inf else 2.0
            rays[kept, 0], rays[kept, 1] = (
                ahead + length * body.beams[0, beam],
                left + length * body.beams[1, beam],
            )
            kept += 1
    around = add_scan(recent, driver.odom, rays[:kept], driver.time)
    for axis in range(3):  # a localizer's
        driver.error[axis] = 0.98 * driver.error[axis] + 0.003 * rng.standard_normal()
    build, last = body.build, (driver.sent[0, 0], driver.sent[0, 1])
    motion, path = lead(build, last), scene.points[driver.at : driver.end]
    obstacles = seen_from(motion, np.concatenate((around.still, around.moving)))
    guidance = guidance_along(
        path, driver.pose + driver.error, motion, obstacles[: len(around.still)], build.radius
    )
    commands, allowed = window(build, last, guidance.near, obstacles, body.period)
    driver.commands[:] = commands
    return features_of(build, last, guidance, around.ranges, allowed, body.period)


@njit(cache=True)
def _drive(
    body: Body, scene: Scene, driver: np.record, people: np.ndarray, action: int, rng: np.random.Generator
) -> tuple[float, int]:
    period, pose, sent, half_axle = body.period, driver.pose, driver.sent, body.build.half_axle
    sent[1:] = sent[:-1].copy()
    sent[0] = driver.commands[action]
    before, pieces, crashed = pose.copy(), round(period / 0.05), False
    for piece in range(pieces):
        tick, start = period / pieces, pose.copy()
        speed, turn_rate = sent[math.ceil(max(driver.delay - (piece + 0.5) * tick, 0.0) / period)]
        change = abs(speed - driver.speed) + abs(turn_rate - driver.turn_rate) * half_axle
        share = min(1.0, driver.acceleration * tick / (change + 1e-9))
        driver.speed += share * (speed - driver.speed)
        driver.turn_rate += share * (turn_rate - driver.turn_rate)
        distance, turn = driver.speed * tick, driver.turn_rate * tick
        driver.odom[:] = follow_arc(driver.odom[0], driver.odom[1], driver.odom[2], distance, turn)
        slip = 0.08 * distance / half_axle * rng.standard_normal()
        pose[:] = follow_arc(pose[0], pose[1], pose[2], distance, turn + slip)
        crashed |= moves_into(people, body.radius, start, pose, tick)
        walk(people, scene.walkways, pose, tick, rng)
    driver.time += period
    room = clearance(scene.shapes, pose[0], pose[1]) - body.radius
    if crashed or room < 0:
        return -_CRASH, CRASHED
    path = scene.points[driver.at : driver.end]
    gained = _way_left(path, before) - _way_left(path, pose)
    lost = 1 - gained / (body.build.wheel_speed * period) + _ASIDE * (ACTIONS[action, 1] != 0)
    lost += _NEAR_WALLS * max(0.0, 1 - room / (body.wall_margin + 1e-9))
    lost += _NEAR_PEOPLE * _intrusion(people, pose, body.radius) * driver.speed / body.build.wheel_speed
    reward = -lost * period - _SWERVE * abs(sent[0, 1] - sent[1, 1])
    driver.at += nearest_ahead(path, pose)
    believed = pose + driver.error
    if math.hypot(believed[0] - path[-1, 0], believed[1] - path[-1, 1]) < 0.04:
        return reward, ARRIVED
    return reward, CUT_SHORT if driver.time > _LONGEST_EPISODE else GOING


@njit(cache=True)
def _way_left(path: np.ndarray, pose: np.ndarray) -> float:
    """By the best of the points that lie a little way ahead."""
    left = np.inf
    for index in range(min(6, len(path) - 1), min(10, len(path))):
        left = min(left, math.hypot(path[index, 0] - pose[0], path[index, 1] - pose[1]) - SPACING * index)
    return left


@njit(cache=True)
def _intrusion(people: np.ndarray, pose: np.ndarray, radius: float) -> float:
    """1 when heading straight for someone within reach, and 0 outside everyone's space."""
    most = 0.0
    for person in people:
        dx, dy = person.x - pose[0], person.y - pose[1]
        distance = math.sqrt(dx * dx + dy * dy) + 1e-9
        closeness = min(max(1 - (distance - radius - 0.15) / _PERSONAL_SPACE, 0.0), 1.0)
        ahead = (dx * math.cos(pose[2]) + dy * math.sin(pose[2])) / distance
        most = max(most, closeness**2 * max(0.2 + 0.8 * ahead, 0.0))
    return most
