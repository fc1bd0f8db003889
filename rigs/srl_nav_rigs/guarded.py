"""A simulated robot behind the guard, faster than real time."""

import numpy as np

from srl_nav.evaluation.rollout import Trip
from srl_nav.safety.guard import CommandGuard
from srl_nav.sim.collision import clearance
from srl_nav.sim.simulator import Simulator

TICK = 0.05


def drive_wildly(world, params, steps, seed):
    """Random and full-speed commands, with scans a sweep old. Returns the robot and its least clearance."""
    rng, robot, guard = np.random.default_rng(seed), Simulator(world, params), CommandGuard(params)
    robot.reset(world.home, rng)
    swept, least = robot.scan(), np.inf
    limits = np.array([params.robot.max_speed, params.robot.max_turn_rate])
    for tick in range(steps * 12):
        now = tick * TICK
        if tick % round(params.sim.scan_period / TICK) == 0:
            guard.see(
                swept if params.sim.lidar == "ideal" else robot.scan(), now, now
            )  # a real one sweeps itself
            swept = robot.scan()
        if tick % 12 == 0 and (not tick or rng.random() < 0.4):
            flat_out = (rng.choice([-9, 9, 9]), rng.choice([-9, 0, 0, 0, 9]))
            wish = flat_out if rng.random() < 0.5 else tuple(rng.uniform(-limits, limits))
        guard.offer(*map(float, wish), now, now)
        robot.drive(*guard.decide(now).command, TICK)
        least = min(least, clearance(world.scene.shapes, *robot.pose[:2]))
    return robot, least


def guarded_trip(agent, world, params, seed, guarded=True):
    """A scored trip whose commands pass the guard. Returns its outcome, and how long it took."""
    rng, robot, guard = np.random.default_rng(seed), Simulator(world, params), CommandGuard(params)
    pose, goal = world.place(rng, "random", "random", for_trip=True)
    robot.reset(pose, rng)
    trip, navigator, period = Trip(robot, world, params, goal), agent.new_pilot(), params.sim.scan_period
    navigator.go_to(*trip.goal)
    outcome, ticks = None, round(period / TICK)
    while not outcome:
        before, stamp, decision = robot.pose, robot.time, navigator.observe(robot.observe())
        guard.see(robot.sensed[1], stamp, stamp)
        for _ in range(ticks):
            guard.offer(*decision.command, stamp, robot.time)
            robot.drive(*(guard.decide(robot.time) if guarded else decision).command, period / ticks)
        outcome = trip.rules.judge(before, robot.pose, period, robot.crashed, decision.status)
    return outcome, robot.time
