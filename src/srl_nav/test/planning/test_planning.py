import numpy as np
import pytest
from drives import BIN, agent_in, agent_with_bin, partition, robot_at, room

from srl_nav.planning.costmap import NO_POINTS
from srl_nav.planning.obstacles import Obstacles
from srl_nav.planning.planner import Planner
from srl_nav.planning.search import NOWHERE, search
from srl_nav.sim.collision import clearances

HOME = np.zeros(3)


def test_the_search_is_within_3_percent_of_a_straight_line_and_a_star_agrees():
    cost = np.ones((60, 60), np.float32)
    total = search(cost, (0, 0), NOWHERE)[0]
    ratios = total[1:] / np.hypot(*np.indices(cost.shape))[1:]
    assert 0.999 < ratios.min() <= ratios.max() < 1.03
    rough = np.random.default_rng(0).uniform(1, 5, cost.shape).astype(np.float32)
    assert search(rough, (0, 0), (50, 31))[0][50, 31] == pytest.approx(
        search(rough, (0, 0), NOWHERE)[0][50, 31], rel=1e-3
    )


def test_a_path_takes_the_middle_of_a_door_and_a_shut_door_leaves_none():
    world = room(walls=partition(0.62))
    costmap, goal = agent_in(world).costmap, np.array([1.5, -1.0])
    path = Planner(goal, 0.0).update(costmap, HOME, NO_POINTS, 0.0)
    assert path.points[-1] == pytest.approx(goal)
    assert clearances(world.scene.shapes, path.points).min() > 0.26
    assert Planner(goal, 0.0).update(costmap, HOME, np.array([[1.0, 0.5]]), 0.0) is None


def test_a_new_obstacle_is_planned_round_and_forgotten_once_seen_to_be_gone():
    costmap, obstacles, planner = agent_with_bin().costmap, Obstacles(), Planner(np.array([-1.6, 0.0]), 0.0)
    assert planner.update(costmap, HOME, NO_POINTS, 0.0).length < 1.7
    changed = room(BIN, {"cylinder": 0.15, "at": [-0.8, 0]})
    obstacles.see(HOME, robot_at(changed, HOME).observe().rays, costmap)
    assert (
        clearances(changed.scene.shapes, planner.update(costmap, HOME, obstacles.unmapped, 1.0).points).min()
        > 0.2
    )
    for seed in range(3):
        obstacles.see(HOME, robot_at(room(BIN), HOME, seed).observe().rays, costmap)
    assert not len(obstacles.unmapped)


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
