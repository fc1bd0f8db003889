import numpy as np
import pytest
from srl_nav_rigs.drives import BIN, PARAMS, agent_with_bin, explore, partition, robot_at, room, true_map
from srl_nav_rigs.worlds import world_of

from srl_nav.errors import FitError
from srl_nav.experience.drive import Drive
from srl_nav.geometry.poses import between, compose, from_frame
from srl_nav.mapping.map import Map
from srl_nav.mapping.pose_graph import PoseGraph
from srl_nav.mapping.refinement import refined
from srl_nav.mapping.scan_matching import EXPLAINED, NEAR, THROUGH, UNEXPLAINED, explain, match_scan
from srl_nav.mapping.slam import Slam
from srl_nav.navigation.map_agent import MapAgent
from srl_nav.sensing.rays import echoes
from srl_nav.sim.collision import clearances
from srl_nav.sim.homes import generate_home
from srl_nav.sim.world import load_world
from srl_nav.training.learners.base import no_progress
from srl_nav.training.map_fitting import map_drive

ROUGH = np.diag([16.0, 16.0, 25.0])


def mapped(seen, stretch=None):
    def localizers_in(so_far):
        return MapAgent(PARAMS, so_far.map, None, None).new_localizer

    drive = Drive(seen, np.zeros(len(seen), int) if stretch is None else stretch)
    return map_drive(drive, [0], PARAMS.robot, localizers_in, no_progress)


def worst_error(result, seen, poses):
    rows = {id(each): row for row, each in enumerate(seen)}
    true = poses[[rows[id(each)] for each in result.keyframes]]
    return np.linalg.norm(result.map.poses[:, :2] - true[:, :2], axis=1).max()


def test_the_matcher_finds_the_pose_from_a_rough_guess():
    world, rng, surfaces = room(BIN), np.random.default_rng(0), agent_with_bin().map.surfaces
    for seed in range(30):
        pose = np.array(world.place(rng, "random", "random")[0])
        points = echoes(robot_at(world, pose, seed).observe().rays)
        found, _ = match_scan(surfaces, points, pose + rng.uniform(-0.15, 0.15, 3), ROUGH, 8)
        assert np.abs(between(pose, found)).max() < 0.015


def test_a_bare_corridor_tells_nothing_along_its_length():
    place = true_map(world := world_of({"walls": [{"from": [-30, y], "to": [30, y]} for y in (-0.8, 0.8)]}))
    points = echoes(robot_at(world, (0, 0, 0)).observe().rays)
    information = match_scan(place.surfaces, points, np.zeros(3), ROUGH, 8)[1]
    assert information[0, 0] < 1e-3 * information[1, 1]


def test_a_beam_through_a_mapped_thing_is_told_from_a_new_thing():
    def kinds(world):
        points = echoes(robot_at(world, (1, 0, 0)).observe().rays)
        return explain(agent_with_bin().map.surfaces, points, np.array([1.0, 0, 0]), PARAMS.robot.lidar)

    assert set(kinds(room(BIN))) <= {EXPLAINED, NEAR}
    assert (kinds(room()) >= THROUGH).sum() > 3
    assert set(kinds(room(BIN, {"cylinder": 0.2, "at": [0, 0.8]}))) - {NEAR} == {EXPLAINED, UNEXPLAINED}


def test_a_loop_closure_spreads_the_drift_over_the_loop():
    graph, step, sure = PoseGraph(), np.array([0.5, 0.0, np.pi / 10]), 1e4 * np.eye(3)
    graph.add_pose(np.zeros(3))
    for key in range(20):
        graph.add_pose(compose(graph.poses[-1], drifted := step * (1, 1, 1.03)))
        graph.add_edge(key, key + 1, drifted, sure)
    assert np.abs(graph.poses[-1]).max() > 0.2
    graph.add_edge(0, 20, np.zeros(3), 1e3 * sure, robust=True)
    graph.optimise()
    assert np.abs(graph.poses[-1]).max() < 0.01
    assert between(graph.poses[9], graph.poses[10]) == pytest.approx(step, abs=0.01)


def test_refinement_straightens_poses_that_are_a_little_off():
    place, rng = agent_with_bin().map, np.random.default_rng(0)
    off = place.poses + np.vstack(
        [np.zeros(3), rng.normal(0, (0.006, 0.006, 0.002), (len(place.poses) - 1, 3))]
    )
    gap = refined(off, place.scans, np.zeros((0, 2))) - place.poses
    assert gap[:, :2].std(axis=0).max() < 0.004


def test_a_home_is_explored_and_mapped_despite_bad_wheels():
    world = generate_home(103)
    seen, poses = explore(
        world, **{"sim.wheel_mismatch": 0.03, "sim.odometry_scale": 1.05, "sim.heading": "wheels"}
    )
    result = mapped(seen)
    assert np.linalg.norm([each.odom[:2] for each in seen] - poses[:, :2], axis=1).max() > 1.0
    assert worst_error(result, seen, poses) < 0.05
    expected = np.array([[1.015, 0.03 * 0.287 / 4], [0.03 / 0.287, 1.015]]) / 1.05
    assert result.map.calibration == pytest.approx(expected, abs=0.015)
    floor = world.trip_space.grid.centre(np.argwhere(world.trip_space.reachable))
    assert (
        result.map.known[result.map.grid.index(from_frame(between(world.home, np.zeros(3)), floor))].mean()
        > 0.98
    )
    assert (np.diff(result.map.edges[:, :2]) > 60).any()


@pytest.mark.parametrize("odometry_is_cut", [True, False], ids=["a second stretch", "picked up and moved"])
def test_stretches_with_an_unknown_start_are_joined(odometry_is_cut):
    world = load_world("l_shape", 0.24)
    start = world.place(np.random.default_rng(3), "random", "random")[0]
    (first, first_poses), (second, second_poses) = explore(world), explore(world, start)
    if not odometry_is_cut:
        second = [
            each._replace(odom=compose(first[-1].odom, each.odom).astype(np.float32)) for each in second
        ]
    result = mapped(first + second, np.repeat([0, int(odometry_is_cut)], [len(first), len(second)]))
    assert result.used > 0.97
    assert worst_error(result, first + second, np.concatenate([first_poses, second_poses])) < 0.05


def test_a_map_is_stored_whole_and_holds_a_100_m_building_but_has_a_limit():
    place = agent_with_bin().map
    again = Map.from_arrays(place.arrays(), place.lidar)
    assert np.array_equal(again.surfaces.points, place.surfaces.points)
    assert Map((0.0, 0.0), np.array([[0, 0, 0], [100.0, 20, 0]]), place.scans[:2]).floor_area > 15
    with pytest.raises(FitError, match="200 m"):
        _ = Map((0.0, 0.0), np.array([[0, 0, 0], [1e7, 1e7, 0]]), place.scans[:2]).floor_area


def test_going_over_the_same_ground_again_and_again_adds_no_keyframes():
    robot, slam, counts = robot_at(room(BIN), (0, -0.8, 0)), Slam(PARAMS.robot.lidar), []
    for step in range(600):
        assert slam.add(robot.observe())
        x, y, yaw = robot.pose
        outwards = np.cos(yaw - np.arctan2(y, x)) + np.hypot(x, y) - 0.8
        robot.execute(0.2, 0.25 + outwards)
        counts += [len(slam.keyframes)] * (step % 200 == 199)
    assert counts[2] - counts[1] < 0.3 * counts[0]


@pytest.mark.parametrize(
    ("mount", "cause"),
    [((0, 0, 0.15), "robot.lidar_"), ((0, 0, np.pi), "robot.lidar_"), ((0.2, 0, 0), r"x = 0\.1\d m")],
)
def test_a_lidar_that_is_mounted_otherwise_is_named(mount, cause):
    seen, _ = explore(load_world("l_shape", 0.24))
    shift = between(mount, np.zeros(3))
    moved = [
        each._replace(
            rays=np.column_stack([from_frame(shift, each.rays), each.rays[:, 2]]).astype(np.float32)
        )
        for each in seen
    ]
    with pytest.raises(FitError, match=cause):
        mapped(moved)


def test_an_echo_lost_on_a_wall_maps_no_floor_behind_it():
    place = agent_with_bin().map
    lost = np.array([[3.5, y, 0] for y in np.linspace(-0.5, 0.5, 30)], np.float32)
    more = Map(place.lidar, np.vstack([place.poses, np.zeros(3)]), [*place.scans, lost])
    assert more.floor_area == pytest.approx(place.floor_area, abs=0.05)


def test_it_explores_among_people_and_they_leave_no_walls():
    world = room(BIN, walls=partition(0.9), people=2)
    points = mapped(explore(world)[0]).map.surfaces.points
    assert np.mean(clearances(world.scene.shapes, points) > 0.15) < 0.02
