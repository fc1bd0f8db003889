"""Places that are no longer as they were mapped, and people."""

import math

import numpy as np
import pytest
from srl_nav_rigs.drives import BIN, agent_in, drive, partition, robot_at, room

from srl_nav.errors import InputError
from srl_nav.navigation.giving_way import GivingWay
from srl_nav.planning.costmap import NO_POINTS
from srl_nav.planning.obstacles import Present

both = pytest.mark.parametrize("recipe", ["default", "classical"])
SHUT = {"box": [0.04, 0.8], "at": [1, 0.5]}
TWO_DOORS = [{"from": [1, a], "to": [1, b]} for a, b in ((-2, -1.7), (-0.9, 0.1), (0.9, 2))]
LEGS = [{"cylinder": 0.06, "at": [1, y]} for y in (0.4, 0.6)]


def setting_off(mapped, now, goal, recipe, seed=0, start=(0, 0, 0), **options):
    navigator = agent_in(mapped, recipe).new_pilot()
    navigator.set_pose(*start)
    navigator.go_to(*goal, **options)
    return navigator, robot_at(now, start, seed)


@both
def test_it_goes_round_by_another_door(recipe):
    navigator, robot = setting_off(room(walls=TWO_DOORS), room(SHUT, walls=TWO_DOORS), (1.5, 1.2), recipe)
    assert drive(navigator, robot) == "arrived"
    assert math.dist(robot.pose[:2], (1.5, 1.2)) < 0.06


@both
def test_with_no_way_it_gives_up_within_30_seconds_and_says_where(recipe):
    walls = partition(0.8)
    navigator, robot = setting_off(room(walls=walls), room(SHUT, walls=walls), (1.5, -1.0), recipe)
    assert drive(navigator, robot, 30) == "gave_up"
    words, _, place = navigator.reason.partition(", at (")
    assert words == "no way leads to the goal: it is blocked by something that is not on the map"
    assert math.dist([float(each) for each in place[:-1].split(",")], SHUT["at"]) < 0.4


@both
def test_it_stands_still_for_someone_in_the_door_and_goes_on_when_they_leave(recipe):
    mapped = room(walls=partition(0.8))
    navigator, robot = setting_off(mapped, room(*LEGS, walls=partition(0.8)), (1.5, -1.0), recipe)
    drive(navigator, robot, 8)
    waits_at = robot.pose
    assert drive(navigator, robot, 6) == "waiting"
    assert robot.pose == pytest.approx(waits_at, abs=0.05)
    robot._shapes = mapped.scene.shapes
    assert drive(navigator, robot, 30) == "arrived"


@both
def test_it_backs_out_of_a_dead_end(recipe):
    hall = [{"from": [-1.2, -1.2], "to": [1.0, -1.2]}]
    blocked = room(BIN, {"box": [0.3, 0.7], "at": [0.6, -1.6]}, walls=hall)
    navigator, robot = setting_off(room(BIN, walls=hall), blocked, (1.5, -1.5), recipe, start=(-0.2, -1.6, 0))
    assert drive(navigator, robot) == "arrived"


@both
def test_it_keeps_clear_of_new_table_legs(recipe):
    legs = [{"cylinder": 0.012, "at": [x, y]} for x in (-0.4, 0.3) for y in (-0.1, 0.4)]
    navigator, robot = setting_off(room(BIN), room(BIN, *legs), (1.2, 0), recipe, start=(-1.3, 0, 0))
    assert drive(navigator, robot) == "arrived"


def test_it_crosses_where_furniture_stood_and_can_be_sent_there():
    sofa, walls = {"box": [0.9, 1.4], "at": [-1.3, 0.8]}, partition(0.8)
    places = room(sofa, walls=walls), room(walls=walls)
    with pytest.raises(InputError, match="inside an obstacle"):
        setting_off(*places, sofa["at"], "default")
    navigator, robot = setting_off(*places, sofa["at"], "default", anyway=True)
    assert drive(navigator, robot) == "arrived"
    assert math.dist(robot.pose[:2], sofa["at"]) < 0.08


@both
def test_it_finds_its_pose_and_serves_goals_among_people(recipe):
    walls = [{"from": [-2, 0.8], "to": [-1, 0.8]}]
    navigator = agent_in(room(BIN, walls=walls), recipe).new_pilot()
    robot = robot_at(room(BIN, walls=walls, people=2), (-1.0, -1.0, 1.0))
    for goal in [(1.2, 0.2, 0.0), (-1.4, 1.4, 2.0), (0.5, -1.4, -1.0)]:
        navigator.go_to(*goal)
        assert drive(navigator, robot) == "arrived"
        assert math.dist(robot.pose[:2], goal[:2]) < 0.08


def test_in_a_stand_off_it_leaves_the_door_to_the_other():
    costmap, way = agent_in(room(walls=partition(0.8))).costmap, GivingWay()
    pose, nothing = np.array([0.8, 0.5, 0.0]), Present.of(NO_POINTS)
    assert not way.is_due(15.0, 15.0)  # furniture does not ask for that
    way.see(np.array([[0.6, 0.0]]), 15.0)
    assert way.is_due(15.0, 15.0)
    way.begin(costmap, pose, nothing, np.array([1.4, 0.5]), 15.0)
    aside = way.path(costmap, pose, nothing, 15.0).points[-1]
    assert aside[0] < 0.3
    assert math.dist(aside, pose[:2]) < 1.5
