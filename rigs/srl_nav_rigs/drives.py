"""Scans and maps from the simulator, with no training."""

from functools import cache
from types import SimpleNamespace

import numpy as np

from srl_nav.geometry.poses import between, compose
from srl_nav.mapping.map import Map
from srl_nav.navigation.explorer import Explorer
from srl_nav.navigation.map_agent import MapAgent
from srl_nav.params.loading import load_params
from srl_nav.policy.follower import Follower
from srl_nav.policy.q_follower import QFollower
from srl_nav.sim.simulator import Simulator
from srl_nav.storage.migrations import shipped_policy
from srl_nav_rigs.worlds import square, world_of

REAL = {"sim.lidar": "lds02", "sim.acceleration": 2.5, "sim.command_delay": 0.1, "sim.heading": "gyro"}
PARAMS = load_params("classical", overrides=REAL)
WHITE = 4 * ["white"]
FAR_ORIGIN = (4e5, -6e6, 2.0)
BIN = {"cylinder": 0.15, "at": [1.6, 1.1]}


def room(*obstacles, walls=(), people=0):
    return world_of(square(2.0, WHITE, obstacles=list(obstacles), walls=list(walls), people=people))


def partition(gap):
    return [{"from": [1, -2], "to": [1, 0.5 - gap / 2]}, {"from": [1, 0.5 + gap / 2], "to": [1, 2]}]


def robot_at(world, pose, seed=0, params=PARAMS):
    robot = Simulator(world, params)
    robot.reset(pose, np.random.default_rng(seed))
    return robot


def true_map(world):
    """From scans at true poses all over the world."""
    rng = np.random.default_rng(0)
    poses = [world.place(rng, "random", "random")[0] for _ in range(120)]
    scans = [robot_at(world, pose, seed).observe().rays for seed, pose in enumerate(poses)]
    return Map(PARAMS.robot.lidar, between(world.home, poses), scans)


def controller_of(recipe):
    return Follower(PARAMS) if recipe == "classical" else QFollower(PARAMS, shipped_policy())


def agent_in(world, recipe="classical"):
    return MapAgent(PARAMS, true_map(world), None, lambda: controller_of(recipe))


@cache
def agent_with_bin():
    return agent_in(room(BIN))


def drive(navigator, robot, seconds=120, scan_of=lambda scan: scan):
    """Through the public interface, until it has arrived or given up. It fails on a crash."""
    for _ in range(int(seconds / 0.11)):
        scan = SimpleNamespace(**scan_of(robot.scan())._asdict())
        last = navigator.controller.last
        speed, turn_rate = navigator.update(1.7e9 + robot.time, scan, tuple(compose(FAR_ORIGIN, robot.odom)))
        assert abs(speed) + abs(turn_rate) * 0.287 / 2 < 0.26
        if speed or turn_rate:  # a stop may be sudden
            assert (np.abs(np.subtract((speed, turn_rate), last)) < 0.1101 * np.array([2.5, 3.2])).all()
        robot.drive(speed, turn_rate, 0.11)
        assert not robot.crashed
        if navigator.status in ("arrived", "gave_up"):
            break
    return navigator.status


def explore(world, pose=None, **settings):
    """Observations and true poses in the home frame, until the explorer ends. It fails on a crash."""
    params = load_params("classical", overrides=REAL | settings)
    robot, explorer, seen, poses = (
        robot_at(world, pose or world.home, 0, params),
        Explorer(params, False),
        [],
        [],
    )
    for _ in range(1500):
        seen.append(robot.observe())
        poses.append(between(world.home, robot.pose))
        decision = explorer.step(seen[-1])
        if decision.status.is_final:
            return seen, np.array(poses)
        robot.execute(*decision.command)
        assert not robot.crashed
    raise AssertionError("exploring did not end")
