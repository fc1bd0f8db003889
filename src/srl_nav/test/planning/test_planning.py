import numpy as np
import pytest
from srl_nav_rigs.drives import BIN, agent_in, agent_with_bin, partition, robot_at, room

from srl_nav.mapping.recent_scans import add_scan, no_scans
from srl_nav.planning.costmap import NO_POINTS
from srl_nav.planning.obstacles import Obstacles, Present
from srl_nav.planning.planner import Planner
from srl_nav.planning.search import NOWHERE, search
from srl_nav.sim.collision import clearances

HOME, NOTHING = np.zeros(3), Present.of(NO_POINTS)


def watch(obstacles, world, start, seconds, pose=HOME):
    robot, recent = robot_at(world, pose), no_scans()
    for now in np.arange(start, start + seconds, 0.11):
        obstacles.see(pose, add_scan(recent, pose, robot.observe().rays, now), now)
        robot.drive(0.0, 0.0, 0.11)
    return obstacles.present


def test_the_search_is_within_3_percent_of_a_straight_line_and_a_star_agrees():
    cost = np.ones((60, 60), np.float32)
    total = search(cost, (0, 0), NOWHERE)[0]
    ratios = total[1:] / np.hypot(*np.indices(cost.shape))[1:]
    assert 0.999 < ratios.min() <= ratios.max() < 1.03
    rough = np.random.default_rng(0).uniform(1, 5, cost.shape).astype(np.float32)
    assert search(rough, (0, 0), (50, 31))[0][50, 31] == pytest.approx(
        search(rough, (0, 0), NOWHERE)[0][50, 31], rel=1e-3
    )


def test_a_path_takes_the_middle_of_a_door_and_ends_short_of_what_shuts_it():
    world = room(walls=partition(0.62))
    costmap, goal = agent_in(world).costmap, np.array([1.5, -1.0])
    path = Planner(goal, 0.0).update(costmap, HOME, NOTHING, 0.0)
    assert path.points[-1] == pytest.approx(goal)
    assert clearances(world.scene.shapes, path.points).min() > 0.26
    planner = Planner(goal, 0.0)
    path = planner.update(costmap, HOME, Present.of(np.array([[1.0, 0.5]])), 0.0)
    assert (planner.has_way, planner.blocker.tolist()) == (False, [1.0, 0.5])
    assert np.hypot(*(path.points - (1.0, 0.5)).T).min() > 0.45


def test_what_was_seen_briefly_and_long_ago_is_gone_to_be_looked_at():
    costmap, planner = agent_in(room(walls=partition(0.7))).costmap, Planner(np.array([1.5, -1.0]), 0.0)
    path = planner.update(costmap, HOME, NOTHING._replace(unmapped=np.array([[1.0, 0.5]])), 0.0)
    assert planner.has_way
    assert path.points[-1] == pytest.approx((1.5, -1.0))


def test_a_new_obstacle_is_planned_round_and_forgotten_once_seen_to_be_gone():
    costmap, planner = agent_with_bin().costmap, Planner(np.array([-1.6, 0.0]), 0.0)
    obstacles, changed = Obstacles(costmap), room(BIN, {"cylinder": 0.15, "at": [-0.8, 0]})
    assert planner.update(costmap, HOME, NOTHING, 0.0).length < 1.7
    path = planner.update(costmap, HOME, watch(obstacles, changed, 0.0, 2.0), 2.0)
    assert clearances(changed.scene.shapes, path.points).min() > 0.2
    assert not len(watch(obstacles, room(BIN), 2.0, 1.0).unmapped)


def test_furniture_that_has_gone_comes_off_the_map_and_the_walls_stay():
    costmap = agent_with_bin().costmap
    gone = costmap.surface[watch(Obstacles(costmap), room(), 0.0, 2.0, np.array([0.8, 0.6, 0.0])).gone]
    assert len(gone) > 5
    assert np.hypot(*(gone - BIN["at"]).T).max() < 0.25


@pytest.mark.parametrize(
    ("goal", "cause"),
    [
        ((1.6, 1.1), "from a wall"),
        ((9, 0), "outside the known"),
        ((np.inf, 0), "finite"),
        ((1.5, -1), "too narrow"),
    ],
)
def test_a_goal_is_refused_with_its_cause(goal, cause):
    assert cause in agent_in(room(BIN, walls=partition(0.45))).costmap.refusal(np.array(goal, float))
