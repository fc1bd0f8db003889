import math

import numpy as np
import pytest
from guarded import drive_wildly

from srl_nav.geometry.poses import between
from srl_nav.params.loading import load_params
from srl_nav.safety.guard import STOP, CommandGuard
from srl_nav.sensing.lidar_profile import LidarProfile
from srl_nav.sensing.scan import RawScan, reduce_scan
from srl_nav.sim.generated import generate_room
from srl_nav.sim.simulator import Simulator
from srl_nav.sim.world import load_world
from srl_nav.task.homing import Homing

CLOCK = 1e9  # the scans' clock has nothing to do with the guard's


def scan(fill=2.0, **near):
    """`near` gives ranges by the degree, such as at_0=0.3, five beams wide."""
    ranges = np.full(360, fill)
    for name, value in near.items():
        ranges[int(name[3:]) + np.arange(-2, 3)] = value
    return RawScan(ranges, 0.0, math.tau / 360)


def guard_seeing(seen):
    guard = CommandGuard(load_params())
    guard.see(seen, CLOCK, 0.0)
    return guard


def passed(seen, speed, turn_rate):
    guard = guard_seeing(seen)
    guard.offer(speed, turn_rate, CLOCK, 0.0)
    return guard.decide(0.0).command


def test_speeds_are_clamped_and_nonsense_stops_the_robot():
    assert passed(scan(), 9.0, -9.0) == (0.26, -1.82)
    for nonsense in ((math.nan, 0.0), (0.1, math.inf), (math.inf, -math.inf)):
        guard = guard_seeing(scan())
        guard.offer(0.1, 0.0, CLOCK, 0.0)
        assert "not a finite" in guard.offer(*nonsense, CLOCK, 0.01)
        assert guard.decide(0.02).command == STOP


def test_a_command_ends_on_silence_or_by_the_age_of_its_scan():
    guard = guard_seeing(scan())
    assert not guard.offer(0.1, 0.0, CLOCK, 0.0)
    assert (guard.decide(0.29).command, guard.decide(0.31).command) == ((0.1, 0.0), STOP)
    guard.see(scan(), CLOCK + 0.6, 0.6)
    assert not guard.offer(0.1, 0.0, CLOCK, 0.6)
    assert guard.decide(0.71).command == STOP
    assert "too old" in guard.offer(0.1, 0.0, CLOCK, 0.72)
    assert not guard.offer(0.1, 0.0, CLOCK + 0.6, 0.73)
    assert "after a newer one" in guard.offer(0.2, 0.0, CLOCK + 0.4, 0.74)


def test_a_missing_repeated_or_blind_scan_stops_the_robot():
    assert CommandGuard(load_params()).offer(0.1, 0.0, CLOCK, 0.0) == "no scan has come"
    guard = guard_seeing(scan())
    guard.see(scan(), CLOCK, 0.45)
    guard.offer(0.1, 0.0, CLOCK, 0.45)
    assert guard.decide(0.51) == (STOP, "the lidar is silent")
    for blind in (scan(0.0), scan(math.nan), scan(math.inf), scan(-math.inf), RawScan(np.zeros(0), 0.0, 0.0)):
        assert passed(blind, 0.1, 0.0) == STOP


def test_an_obstacle_blocks_only_the_moves_that_close_in_on_it():
    ahead, behind, beside = scan(at_0=0.31), scan(at_180=0.18), scan(at_90=0.3)
    assert [passed(ahead, *wish) for wish in ((0.2, 0.0), (-0.2, 0.0), (0.2, 1.0))] == [
        STOP,
        (-0.2, 0.0),
        (0.0, 1.0),
    ]
    assert [passed(behind, *wish) for wish in ((0.2, 0.0), (-0.2, 0.0))] == [(0.2, 0.0), STOP]
    assert passed(beside, 0.26, 0.0) == (0.26, 0.0)


def test_the_tail_does_not_swing_into_a_foot():
    foot_on_the_left = scan(at_100=0.15)
    assert passed(foot_on_the_left, 0.0, -1.0) == STOP
    assert passed(foot_on_the_left, 0.0, 1.0) == (0.0, 1.0)


def test_the_joystick_outranks_the_policy_and_the_emergency_stop_outranks_both():
    guard = guard_seeing(scan())
    guard.offer_from_joystick(-0.1, 0.0, 0.0)
    assert "joystick" in guard.offer(0.2, 0.0, CLOCK, 0.1)
    assert guard.decide(0.1).command == (-0.1, 0.0)
    guard.emergency = True
    assert guard.decide(0.11).command == STOP
    guard.emergency = False
    assert guard.decide(0.12).command == STOP


@pytest.mark.parametrize(
    ("recipe", "lidar"), [("default", "lds01"), ("default", "lds02"), ("burger", "lds02")]
)
def test_wild_commands_never_crash(recipe, lidar):
    robot, _ = drive_wildly(
        generate_room(101), load_params(recipe, overrides={"sim.lidar": lidar}), 300, seed=0
    )
    assert not robot.crashed
    assert robot.travelled > 5


@pytest.mark.parametrize("seed", range(3))
def test_homing_retraces_a_drive_despite_a_slow_link(seed):
    world, rng = load_world("obstacle", 0.24), np.random.default_rng(seed)
    robot, trail = Simulator(world, load_params(overrides={"sim.command_delay": 0.35})), []
    robot.reset(world.home, rng)
    for command in (
        [(0.25, 0.0)] * 8 + [(0.2, -0.85)] * 3 + [(0.2, rng.uniform(-0.2, 0.0))] * 6
    ):  # around the box
        robot.execute(*command)
        trail.append(robot.pose)
    assert not robot.crashed
    homing = Homing(trail)
    for _ in range(1000):
        if not (command := homing.command(robot.pose)):
            break
        robot.drive(*command, 0.05)
    assert not robot.crashed
    assert between(world.home, robot.pose) == pytest.approx((0, 0, 0), abs=0.06)


def test_a_lidar_unlike_the_trained_one_is_told_apart():
    trained = LidarProfile.of_reduced(np.array([reduce_scan(scan(4.5))]))
    assert not LidarProfile.of_scans([scan()._replace(range_max=100.0)]).difference_from(trained)
    assert "reaches 3.5 m" in LidarProfile.of_scans([scan()._replace(range_max=3.5)]).difference_from(trained)
    assert "180 degrees" in LidarProfile.of_scans(
        [RawScan(np.ones(180), 0.0, math.tau / 360)]
    ).difference_from(trained)
