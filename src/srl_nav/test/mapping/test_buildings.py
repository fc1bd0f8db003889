import math
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from recorded import steer
from srl_nav_rigs.drives import PARAMS, robot_at
from srl_nav_rigs.worlds import square, world_of

from srl_nav.geometry.poses import between, from_frame, to_frame
from srl_nav.mapping.pose_graph import PoseGraph
from srl_nav.mapping.slam import Slam
from srl_nav.params.loading import override
from srl_nav.sensing.observation import observe
from srl_nav.sim.collision import clearances


def mapped(world, points, before_scan=lambda robot: None, alter=lambda robot, scan: scan, **sim):
    """The map, and the largest error of a keyframe."""
    params = override(PARAMS, {"sim.lidar": "lds01"} | {f"sim.{key}": value for key, value in sim.items()})
    robot, slam, truth = robot_at(world, world.home, 0, params), Slam(params.robot.lidar), {}
    for command in steer(robot, points):
        before_scan(robot)
        scan, truth[robot.time] = alter(robot, robot.scan()), between(world.home, robot.pose)
        slam.add(
            observe(
                np.zeros((24, 32, 3), np.uint8), scan, robot.odom, robot.swept_from, params.robot, robot.time
            )
        )
        robot.drive(*command, 0.2)
    place = slam.finish()
    errors = place.poses[:, :2] - [truth[each.stamp][:2] for each in slam.keyframes]
    return place, np.hypot(*errors.T)


def ring(radius, count):
    return [
        (radius * math.cos(angle), radius * math.sin(angle)) for angle in np.arange(count) * math.tau / count
    ]


def test_a_loop_round_a_round_hall_closes_at_the_right_pillar_despite_a_drifting_gyro():
    things = [{"cylinder": 4.0, "at": [0, 0]}, *({"cylinder": 0.2, "at": at} for at in ring(4.7, 8))]
    things += [{"box": [1.0, 0.6], "at": [7.5, 1.0]}, {"box": [0.5, 1.5], "at": [7.6, -1.2], "yaw": 0.4}]
    world = world_of(square(14.0, obstacles=things, start=[6.0, 0.0, 1.57]))
    place, errors = mapped(world, (2 * ring(6.0, 24))[1:28], gyro_drift=0.004, odometry_scale=1.04)
    assert (np.diff(place.edges[:, :2]) > 200).any()
    assert errors[-1] < 0.1
    assert errors.max() < 0.5


def test_a_row_of_like_doors_closes_no_false_loop():
    walls = [{"from": [x, y], "to": [x + 1.6, y]} for x in np.arange(-12.0, 12.0, 2.5) for y in (-1.0, 1.0)]
    world = world_of(square(16.0, walls=walls, start=[-10.0, 0.3, 0.0]))
    assert mapped(world, [(9.0, 0.3), (9.0, -0.3), (-10.0, -0.3)], odometry_scale=1.03)[1].max() < 1.0


def test_a_closure_that_would_bend_the_drive_is_taken_back():
    graph, sure = PoseGraph(), 1e4 * np.eye(3)
    graph.add_pose(np.zeros(3))
    for key in range(20):
        graph.add_edge(key, graph.add_pose(np.array([key + 1.0, 0, 0])), np.array([1.0, 0, 0]), sure)
    assert not graph.try_edge(0, 20, np.array([17.5, 0, 0]), sure, 100)
    assert (len(graph.edges), graph.poses[20, 0]) == (20, 20)
    assert graph.try_edge(0, 20, np.array([19.8, 0, 0]), sure, 100)
    assert graph.poses[20, 0] == pytest.approx(19.8, abs=0.02)


def test_wheels_that_slip_do_not_bend_the_map():
    def slip(robot):
        if round(robot.time / 0.2) % 40 == 39:
            robot.odom = (robot.odom[0] + 0.12, robot.odom[1], robot.odom[2] + 0.3)

    world = world_of(square(2.5, obstacles=[{"box": [0.8, 0.5], "at": [0, 0]}], start=[1.5, 0.0, 1.57]))
    assert np.quantile(mapped(world, ring(1.5, 6)[1:], slip, heading="wheels")[1], 0.9) < 0.05


def test_the_operator_leaves_no_wall_and_a_thin_leg_stays():
    def with_operator(robot, scan):
        """Each foot rests for a second, and has nothing but open space behind it."""
        for lag, side in ((0.0, 0.6), (0.5, 0.8)):
            x, y = (
                to_frame(robot.pose, (-4.5 + 0.22 * (math.floor(robot.time + lag) - lag), side))
                - PARAMS.robot.lidar
            )
            scan.ranges[np.cos(scan.angles - math.atan2(y, x)) > math.cos(0.06 / math.hypot(x, y))] = (
                math.hypot(x, y)
            )
        return scan

    things = [{"box": [0.4, 0.4], "at": [x, -1.3]} for x in (-4.2, -2.9, -0.8, 0.3, 2.4, 4.0)]
    things += [{"cylinder": 0.01, "at": [0.0, 1.3]}]
    world = world_of(
        square(12.0, obstacles=things, walls=[{"from": [-7, -1.6], "to": [7, -1.6]}], start=[-4.0, 0, 0])
    )
    surface = from_frame(world.home, mapped(world, [(4.0, 0.0)], alter=with_operator)[0].surfaces.points)
    assert np.count_nonzero(np.abs(clearances(world.scene.shapes, surface)) > 0.25) < 5
    assert np.hypot(*(surface - (0.0, 1.3)).T).min() < 0.1


def test_a_warmed_up_explorer_compiles_nothing_while_it_drives():
    script = """
import sys
from srl_nav_rigs.drives import PARAMS, Explorer, explore
from srl_nav.sim.homes import generate_home

def compiled():
    ours = [each for name, each in sys.modules.items() if name.startswith("srl_nav") and ".sim" not in name]
    kernels = [each for module in ours for each in vars(module).values() if hasattr(each, "py_func")]
    return {(each.__name__, len(each.signatures)) for each in kernels}

world = generate_home(103)
Explorer(PARAMS, False).warm_up()
before = compiled()
explore(world)
assert compiled() == before, compiled() - before
"""
    subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parents[1], check=True)
