import numpy as np
import pytest
from srl_nav_rigs.drives import BIN, PARAMS, partition, robot_at, room

from srl_nav.errors import InputError
from srl_nav.sim.collision import clearances
from srl_nav.sim.gazebo.sdf import write_sdf
from srl_nav.sim.people import PERSON, legs_of, moves_into

WORLD = room(BIN, walls=partition(0.8), people=3)


def watch(seed, seconds=60):
    robot, seen = robot_at(WORLD, (-0.8, 0, 0), seed), []
    for _ in range(5 * seconds):
        robot.drive(0.0, 0.0, 0.2)
        seen.append(robot.people.copy())
    assert not robot.crashed
    return np.concatenate(seen)


@pytest.mark.parametrize("seed", range(3))
def test_they_walk_about_and_through_neither_walls_nor_the_robot(seed):
    people = watch(seed)
    speeds = np.hypot(people["vx"], people["vy"])
    assert 0.3 < np.median(speeds) <= speeds.max() <= 1.2
    assert clearances(WORLD.scene.shapes, np.column_stack([people["x"], people["y"]])).min() > 0.15
    assert clearances(legs_of(people), np.array([[-0.8, 0.0]])).min() > 0.24
    assert 0 < np.mean(people["cutting"] > 0) < 0.25


def test_a_seed_gives_the_same_walk():
    assert np.array_equal(watch(1, 5), watch(1, 5))
    assert not np.array_equal(watch(1, 5), watch(2, 5))


def test_it_is_a_crash_only_if_the_robot_closes_on_a_leg():
    person, here = np.zeros(1, PERSON), np.zeros(3)
    person["x"], person["leg"] = 0.27, 0.06
    crashes = [moves_into(person, 0.24, here, np.array([x, 0, 0]), 0.05) for x in (0.01, 0.0, -0.01)]
    assert crashes == [True, False, False]


def test_gazebo_refuses_them_and_does_not_just_leave_them_out(tmp_path):
    with pytest.raises(InputError, match="only in the built-in simulator"):
        write_sdf(WORLD, PARAMS, tmp_path)
