import numpy as np
import pytest
from srl_nav_rigs.drives import BIN, PARAMS, agent_in, drive, partition, robot_at, room

from srl_nav.errors import InputError
from srl_nav.geometry.grid import Grid
from srl_nav.navigation.exploring import Exploring
from srl_nav.planning.keep_out import KeepOut
from srl_nav.sim.simulator import Simulator
from srl_nav.storage.annotations import Annotations

STAIRS = {"stairs": [(-0.3, -2.0), (0.3, -2.0), (0.3, 0.5), (-0.3, 0.5)]}


@pytest.fixture
def watched(monkeypatch):
    """Fails as soon as any part of a robot is over one of these zones."""

    def watch(zones):
        move = Simulator._move

        def checked(robot, *motion):
            moved = move(robot, *motion)
            assert not KeepOut(zones).touched(robot.pose, 0.24)
            return moved

        monkeypatch.setattr(Simulator, "_move", checked)

    return watch


def navigator_among(zones, world, recipe="default"):
    agent = agent_in(world, recipe)
    agent.annotate(Annotations(keep_out=zones))
    return agent.new_pilot()


@pytest.mark.parametrize("seed", range(5))
def test_the_clearance_of_a_cell_never_exceeds_the_truth(seed):
    rng, grid = np.random.default_rng(seed), Grid(np.array([-2.0, -1.5]), 0.05, (80, 60))
    zones = KeepOut({"a": rng.uniform(-2.5, 2.5, (3, 2)), "b": rng.uniform(-1.4, 1.4, (2, 2))})
    points = grid.centre(rng.integers(10, 50, (200, 2)))
    for point, room_left in zip(points, zones.clearance(grid)[grid.index(points)], strict=True):
        assert room_left == 0 or room_left > 0.45 or not zones.touched(point, room_left + 0.04)
        assert zones.touched(point, room_left + 0.16)


@pytest.mark.parametrize("recipe", ["default", "classical"])
def test_it_drives_round_a_zone_among_people(watched, recipe):
    watched(STAIRS)
    navigator, robot = navigator_among(STAIRS, room(BIN), recipe), robot_at(room(BIN, people=2), (-1, -1, 0))
    navigator.set_pose(-1, -1, 0)
    for goal in [(1.0, -1.2), (-0.7, -0.5)]:
        navigator.go_to(*goal)
        assert drive(navigator, robot) == "arrived"


@pytest.mark.parametrize("anyway", [False, True])
def test_a_goal_in_a_zone_is_refused_by_name(anyway):
    with pytest.raises(InputError, match="keep-out zone stairs"):
        navigator_among(STAIRS, room(BIN)).go_to(0.4, 0.0, anyway=anyway)


def test_glass_across_the_only_door_is_never_tried(watched):
    glass, world = {"glass": [(1, 0.0), (1, 1.0)]}, room(walls=partition(0.8))
    watched(glass)
    navigator = navigator_among(glass, world)
    navigator.go_to(1.5, -1.0)
    assert drive(navigator, robot_at(world, (0, 0, 0)), 40) == "gave_up"
    assert "keep-out" in navigator.reason


def test_a_robot_that_is_lost_only_turns():
    navigator, robot = navigator_among(STAIRS, room(BIN)), robot_at(room(), (-1, -1, 0))
    navigator.go_to(1.0, 1.0)
    assert drive(navigator, robot, 70) == "gave_up"
    assert np.hypot(*np.subtract(robot.pose[:2], -1)) < 0.1
    assert "give it a hint" in navigator.reason


def test_a_robot_that_is_put_down_in_a_zone_stands():
    navigator, robot = navigator_among(STAIRS, room(BIN)), robot_at(room(BIN), (0, 0, 0))
    navigator.go_to(1.0, 0.0)
    assert drive(navigator, robot, 5) == "gave_up"
    assert (robot.travelled, navigator.reason) == (0, "it stands in the keep-out zone stairs; carry it out")


@pytest.mark.parametrize("pauses", [False, True])
def test_exploring_keeps_out_too(watched, pauses):
    landing, world = {"landing": [(0.9, 0.0), (2, 0.0), (2, 1.0), (0.9, 1.0)]}, room(walls=partition(0.9))
    watched(landing)
    exploring, robot = Exploring(PARAMS, False, KeepOut(landing), None), robot_at(world, world.home)
    exploring.begin(0, at_home=False)
    for step in range(400):
        if pauses and step == 30:
            robot.reset((-1.0, -0.5, 2.0), np.random.default_rng(1))
            exploring.begin(1, at_home=False)
        if (decision := exploring.step(robot.observe(), None)).status.is_final:
            break
        robot.execute(*decision.command)
    assert decision.status == "mapped"
    assert robot.travelled > 3


def test_an_explorer_that_seeks_its_zones_stands_while_its_lidar_is_blind():
    exploring = Exploring(PARAMS, False, KeepOut(STAIRS), agent_in(room()))
    exploring.begin(0, at_home=False)
    seen = robot_at(room(), (-1, -1, 0)).observe()
    assert exploring.step(seen, None).command[1] > 0
    assert exploring.step(seen._replace(rays=seen.rays[:0]), None).command == (0, 0)
