import math

import numpy as np
import pytest
from srl_nav_rigs.drives import REAL, agent_in, partition, room
from srl_nav_rigs.faults import BLIND_UNDER, KINDS, STOPPING, Trial
from srl_nav_rigs.guarded import drive_wildly, guarded_trip

from srl_nav.geometry.poses import between
from srl_nav.params.loading import load_params
from srl_nav.safety.guard import STOP, CommandGuard
from srl_nav.sensing.lidar_profile import LidarProfile
from srl_nav.sensing.scan import RawScan, reduce_scan
from srl_nav.sensing.slip import SLIPPING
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


def test_speeds_are_slowed_to_the_wheel_limit_and_nonsense_stops_the_robot():
    assert passed(scan(), 0.25, 0.45) == pytest.approx((0.2046, 0.3682), abs=1e-4)
    assert passed(scan(), 0.0, -9.0) == pytest.approx((0.0, -1.794), abs=1e-3)
    for nonsense in ((math.nan, 0.0), (0.1, math.inf), (math.inf, -math.inf)):
        guard = guard_seeing(scan())
        guard.offer(0.1, 0.0, CLOCK, 0.0)
        assert "not a finite" in guard.offer(*nonsense, CLOCK, 0.01)
        assert guard.decide(0.02).command == STOP


def test_a_command_ends_on_silence_or_by_the_age_of_its_scan():
    guard = guard_seeing(scan())
    assert not guard.offer(0.1, 0.0, CLOCK, 0.0)
    assert (guard.decide(0.29).command, guard.decide(0.31).command) == ((0.1, 0.0), STOP)
    guard.see(scan(2.1), CLOCK + 0.6, 0.6)
    assert not guard.offer(0.1, 0.0, CLOCK, 0.6)
    assert guard.decide(0.71).command == STOP
    assert "too old" in guard.offer(0.1, 0.0, CLOCK, 0.72)
    assert not guard.offer(0.1, 0.0, CLOCK + 0.6, 0.73)
    assert "after a newer one" in guard.offer(0.2, 0.0, CLOCK + 0.4, 0.74)


def test_a_missing_repeated_or_blind_scan_stops_the_robot():
    assert CommandGuard(load_params()).offer(0.1, 0.0, CLOCK, 0.0) == "no scan has come"
    guard = guard_seeing(scan())
    guard.see(scan(), CLOCK, 0.3)
    guard.offer(0.1, 0.0, CLOCK, 0.3)
    assert guard.decide(0.35) == (STOP, "the lidar is silent")
    for blind in (scan(0.0), scan(math.nan), scan(math.inf), scan(-math.inf), RawScan(np.zeros(0), 0.0, 0.0)):
        assert passed(blind, 0.1, 0.0) == STOP


def test_an_obstacle_blocks_only_the_moves_that_close_in_on_it():
    ahead, behind, beside = scan(at_0=0.31), scan(at_180=0.18), scan(at_90=0.3)
    assert [passed(ahead, *wish) for wish in ((0.2, 0.0), (-0.2, 0.0), (0.1, 1.0))] == [
        STOP,
        (-0.2, 0.0),
        (0.0, 1.0),
    ]
    assert [passed(behind, *wish) for wish in ((0.2, 0.0), (-0.2, 0.0))] == [(0.2, 0.0), STOP]
    assert passed(beside, 0.25, 0.0) == (0.25, 0.0)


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


@pytest.mark.parametrize("lidar", BLIND_UNDER)
@pytest.mark.parametrize("kind", KINDS)
def test_no_fault_ends_in_a_crash(kind, lidar):
    for seed in range(2):
        trial = Trial(kind, lidar, seed).run()
        assert not trial.crashed
        if kind in STOPPING:
            assert trial.stop_time <= 0.3
        elif kind == "spinning_wheels":
            assert (trial.stop_time < 10, trial.reason) == (True, SLIPPING)
        elif kind in ("posts", "mounting", "wheel_limit"):  # and it is not just standing
            assert trial.robot.travelled > 0.15


def test_a_lidar_that_sees_only_ahead_may_drive_on_and_turn_but_not_back():
    half = RawScan(np.full(181, 2.0), -math.pi / 2, math.tau / 360)
    assert [passed(half, *wish) for wish in ((0.2, 0), (0, 1), (-0.1, 0))] == [(0.2, 0), (0, 1), STOP]


def test_what_vanishes_under_the_least_range_blocks_until_the_beams_pass_again():
    guard, hidden = CommandGuard(load_params("burger")), scan()
    hidden.ranges[np.arange(-20, 20)] = 0.0

    def after(seen, times):
        for now in times:
            guard.see(seen._replace(ranges=seen.ranges * (1 + now * 1e-4)), CLOCK + now, now)
        guard.offer(0.1, 0.0, CLOCK + now, now)
        command = guard.decide(now).command
        guard.forget(), guard.decide(now)
        return command

    assert after(scan(), [0.0]) == (0.1, 0.0)
    assert after(hidden, np.arange(0.2, 100, 0.2)) == STOP
    assert after(scan(), [100.2, 100.4, 100.6]) == (0.1, 0.0)


def test_a_speck_beside_the_lidar_stops_nothing():
    speck = scan()
    speck.ranges[357] = 0.15
    assert passed(speck, 0.2, 0.0) == (0.2, 0.0)


@pytest.mark.parametrize("lidar", BLIND_UNDER)
def test_the_guard_does_not_hold_the_navigator_up_at_a_narrow_door(lidar):
    world, params = (
        room(walls=partition(0.62)),
        load_params("classical", overrides=REAL | {"sim.lidar": lidar}),
    )
    agent = agent_in(world)
    for seed in range(3):
        (_, free), (outcome, guarded) = (
            guarded_trip(agent, world, params, seed, each) for each in (False, True)
        )
        assert outcome == "success"
        assert guarded < 1.1 * free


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
