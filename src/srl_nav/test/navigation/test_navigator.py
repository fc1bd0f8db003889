import math

import numpy as np
import pytest
from srl_nav_rigs.drives import BIN, PARAMS, agent_in, agent_with_bin, drive, partition, robot_at, room

import srl_nav
from srl_nav.errors import InputError
from srl_nav.geometry.poses import between
from srl_nav.task.decision import Status
from srl_nav.task.trip import TripRules


def test_a_goal_may_come_before_the_pose_and_it_stops_on_it_with_its_heading():
    navigator, robot = agent_with_bin().new_pilot(), robot_at(room(BIN), (-1.2, -1.0, 2.0))
    assert (navigator.status, navigator.pose) == ("idle", None)
    navigator.go_to(1.0, 0.3, -2.5)
    assert navigator.status == "localizing"
    assert drive(navigator, robot) == "arrived"
    assert np.abs(between(robot.pose, (1.0, 0.3, -2.5))).max() < 0.06
    assert robot.velocity == (0, 0)
    assert navigator.pose == pytest.approx(robot.pose, abs=0.03)
    navigator.reset()
    assert (navigator.status, navigator.pose) == ("idle", None)


@pytest.mark.parametrize("goal", [(1.6, 1.1), (math.nan, 0), (0, 0, math.inf), ("here", 0)])
def test_a_refused_goal_leaves_the_old_one(goal):
    navigator = agent_with_bin().new_pilot()
    navigator.go_to(0.6, 0.0)
    with pytest.raises(InputError):
        navigator.go_to(*goal)
    assert drive(navigator, robot_at(room(BIN), (0, 0, 0))) == "arrived"


def test_it_passes_a_gap_of_60_cm_both_ways():
    world = room(walls=partition(0.6))
    navigator, robot = agent_in(world).new_pilot(), robot_at(world, (0, 0, 0))
    for goal in 3 * [(1.5, -1.0), (0.4, 1.5)]:
        navigator.go_to(*goal)
        assert drive(navigator, robot) == "arrived"


def test_with_the_door_shut_it_gives_up_and_says_why():
    navigator = agent_in(room(walls=partition(0.8))).new_pilot()
    navigator.set_pose(0, 0, 0)
    navigator.go_to(1.5, -1.0)
    assert (
        drive(navigator, robot_at(room(walls=[{"from": [1, -2], "to": [1, 2]}]), (0, 0, 0)), 40) == "gave_up"
    )
    assert "no way" in navigator.reason


def test_a_blind_lidar_stops_it_at_once():
    navigator, robot = agent_with_bin().new_pilot(), robot_at(room(BIN), (-1.2, 0, 0))
    navigator.go_to(1.2, 0.0)
    assert drive(navigator, robot, 3) == "driving"
    before = robot.travelled
    assert drive(navigator, robot, 30, lambda scan: scan._replace(ranges=0 * scan.ranges)) == "gave_up"
    assert robot.travelled - before < 0.06
    assert navigator.reason == "the lidar shows nothing"


def test_a_frozen_lidar_stops_it_and_it_never_claims_to_arrive():
    navigator, robot = agent_with_bin().new_pilot(), robot_at(room(BIN), (-1.2, 0, 0))
    navigator.go_to(1.5, 0.0)
    drive(navigator, robot, 3)
    before, frozen = robot.travelled, robot.scan()
    assert drive(navigator, robot, 40, lambda _: frozen) == "gave_up"
    assert robot.travelled - before < 0.15


def test_with_its_wheels_spinning_it_gives_up_within_ten_seconds_and_says_why():
    navigator, robot = agent_with_bin().new_pilot(), robot_at(room(BIN), (-1.2, 0, 0))
    navigator.go_to(1.5, 0.0)
    drive(navigator, robot, 2)
    robot._move = lambda distance, turn, duration: (distance, turn)
    assert drive(navigator, robot, 10) == "gave_up"
    assert "the wheels turn" in navigator.reason


def test_with_no_run_it_drives_round_what_it_sees():
    navigator, robot = srl_nav.load_navigator(), robot_at(room(walls=partition(0.8)), (0, 0, 0))
    assert navigator.pose == (0, 0, 0)
    navigator.go_to(1.5, -1.2)
    assert drive(navigator, robot) == "arrived"
    assert math.dist(robot.pose[:2], (1.5, -1.2)) < 0.08


@pytest.mark.parametrize(
    ("before", "after", "duration", "status", "outcome"),
    [
        (0.1, 0.1, 0.1, Status.ARRIVED, "success"),
        (0.1, 0.1, 0.1, Status.DRIVING, None),
        (0.1, 0.08, 0.1, Status.ARRIVED, "missed"),
        (0.2, 0.2, 0.1, Status.ARRIVED, "missed"),
        (0.31, 0.31, 0.1, Status.ARRIVED, "false_arrival"),
        (0.1, 0.1, 0.1, Status.GAVE_UP, "gave_up"),
        (0.1, 0.1, 91.0, Status.ARRIVED, "timeout"),
    ],
)
def test_how_a_trip_is_scored(before, after, duration, status, outcome):
    assert (
        TripRules(PARAMS, (0, 0), 2.6).judge((before, 0, 0), (after, 0, 0), duration, False, status)
        == outcome
    )
