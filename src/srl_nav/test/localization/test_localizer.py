import numpy as np
import pytest
from srl_nav_rigs.drives import BIN, agent_in, agent_with_bin, robot_at, room

from srl_nav.geometry.poses import between, state_to_pose
from srl_nav.localization.belief import REMEMBERED
from srl_nav.sim.world import load_world

START = (-0.8, 0.4, 1.0)


def circle(localizer, robot, scans):
    """Each estimate, and how far off it is."""
    rows = []
    for _ in range(scans):
        estimate = localizer.update(robot.observe())
        rows.append((estimate, np.abs(between(robot.pose, state_to_pose(estimate.state))).max()))
        robot.drive(0.15, 0.6, 0.11)
    return rows


def sure_errors(rows):
    return [error for estimate, error in rows if not estimate.trouble]


def test_it_finds_itself_and_its_covariance_covers_its_error():
    world, rng = room(BIN), np.random.default_rng(0)
    for seed in range(10):
        robot = robot_at(world, (*rng.uniform(-0.9, 0.6, 2), rng.uniform(-3, 3)), seed)
        estimate, error = circle(agent_with_bin().new_localizer(), robot, 30)[-1]
        assert not estimate.trouble
        assert error < 3 * np.sqrt(estimate.covariance.diagonal().max()) < 0.1


@pytest.mark.parametrize("person", [[], [{"cylinder": 0.2, "at": [-1.0, -1.3]}]])
def test_with_the_only_landmark_gone_it_is_never_sure(person):
    rows = circle(agent_with_bin().new_localizer(), robot_at(room(*person), START), 150)
    assert not sure_errors(rows)
    assert "several places" in rows[10][0].trouble or "no place" in rows[10][0].trouble
    assert rows[-1][0].covariance[2, 2] > 1


def test_in_another_room_it_is_never_sure():
    rows = circle(agent_with_bin().new_localizer(), robot_at(load_world("l_shape", 0.24), (0, 0, 0)), 150)
    assert not sure_errors(rows)


def test_a_hint_settles_a_tie():
    localizer = agent_in(room()).new_localizer()
    localizer.set_pose(np.add(START, (0.3, -0.2, 0.25)))
    errors = sure_errors(circle(localizer, robot_at(room(), START), 20))
    assert len(errors) == 20
    assert max(errors) < 0.03


@pytest.mark.parametrize("hint", [(0.8, -0.4, 1.0 - np.pi), (1.0, 1.0, 0.0), (50.0, 0.0, 0.0)])
def test_a_wrong_hint_is_overruled(hint):
    localizer = agent_with_bin().new_localizer()
    localizer.set_pose(np.array(hint))
    assert max(sure_errors(circle(localizer, robot_at(room(BIN), START), 40))) < 0.03


def test_a_remembered_pose_settles_a_tie_only_if_the_robot_has_not_moved():
    for shift, is_taken in ((0.0, True), (0.3, False)):
        localizer = agent_in(room()).new_localizer()
        localizer.set_pose(np.add(START, (shift, 0, 0)), REMEMBERED)
        assert bool(sure_errors(circle(localizer, robot_at(room(), START), 10))) == is_taken


@pytest.mark.parametrize(
    "landing", [(0.6, -0.9, -2.0), (0.0, 0.0, 0.0), None], ids=["across", "middle", "mirror image"]
)
def test_it_notices_being_carried(landing):
    localizer, robot = agent_with_bin().new_localizer(), robot_at(room(BIN), START)
    circle(localizer, robot, 10)
    robot.drive(0.0, 0.0, 0.6)
    localizer.update(robot.observe())
    x, y, yaw = robot.pose
    robot.pose = landing or (-x, -y, yaw - np.pi)
    robot.drive(0.0, 0.0, 0.2), robot.drive(0.0, 0.0, 0.2)
    rows = circle(localizer, robot, 40)
    assert max(sure_errors(rows)) < 0.03
    assert not rows[-1][0].trouble
