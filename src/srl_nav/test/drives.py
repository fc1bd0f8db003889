"""Scans and maps from the simulator, with no training."""

from functools import cache

import numpy as np
from rooms import square, world_of

from srl_nav.geometry.poses import between
from srl_nav.mapping.map import Map
from srl_nav.navigation.explorer import Explorer
from srl_nav.navigation.map_agent import MapAgent
from srl_nav.params.loading import load_params
from srl_nav.policy.follower import Follower
from srl_nav.sim.simulator import Simulator

REAL = {"sim.lidar": "lds02", "sim.acceleration": 2.5, "sim.command_delay": 0.1, "sim.heading": "gyro"}
PARAMS = load_params("classical", overrides=REAL)
WHITE = 4 * ["white"]
BIN = {"cylinder": 0.15, "at": [1.6, 1.1]}


def room(*obstacles, walls=()):
    return world_of(square(2.0, WHITE, obstacles=list(obstacles), walls=list(walls)))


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


def agent_in(world):
    return MapAgent(PARAMS, true_map(world), None, lambda: Follower(PARAMS))


@cache
def agent_with_bin():
    return agent_in(room(BIN))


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
