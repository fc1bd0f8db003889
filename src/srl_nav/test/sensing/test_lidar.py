import math
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from srl_nav_rigs.drives import BIN, PARAMS, robot_at, room
from srl_nav_rigs.worlds import square, world_of

from srl_nav.errors import InputError
from srl_nav.params.loading import override
from srl_nav.sensing.image import is_dark
from srl_nav.sensing.lidar import Lidar
from srl_nav.sensing.rays import echoes
from srl_nav.sensing.scan import MASKED
from srl_nav.sensing.sensors import Sensors
from srl_nav.sensing.slip import SlipWatch
from srl_nav.sensing.transforms import Transforms
from srl_nav.sim.collision import sweep
from srl_nav.sim.generated import generate_room


def link(parent, child, xyz=(0, 0, 0), rpy=(0, 0, 0)):
    def fields(values):
        return SimpleNamespace(**dict(zip("xyzw", values, strict=False)))

    transform = SimpleNamespace(
        translation=fields(xyz), rotation=fields(Rotation.from_euler("xyz", rpy).as_quat())
    )
    return SimpleNamespace(header=SimpleNamespace(frame_id=parent), child_frame_id=child, transform=transform)


def tree(*links):
    transforms = Transforms()
    for each in links:
        transforms.add(each)
    return transforms


@pytest.mark.parametrize("seed", range(6))
def test_any_mounting_from_tf_puts_the_echoes_on_the_walls(seed):
    rng, flipped = np.random.default_rng(seed), seed % 2
    (x, y), yaw = rng.uniform(-0.15, 0.15, 2), rng.uniform(-3, 3)
    links = (
        link("ns/base_link", "/plate", (x, y, 0.1), (0, 0, yaw)),
        link("plate", "laser", rpy=(math.pi * flipped, 0, 0)),
    )
    mounting = {"lidar_x": x, "lidar_y": y, "lidar_yaw": yaw, "lidar_upside_down": bool(flipped)}
    params = override(PARAMS, {f"robot.{key}": value for key, value in mounting.items()})
    robot, sensors = robot_at(room(), (0.7, -0.4, 0), seed, params), Sensors(PARAMS.robot)
    sensors.mount(tree(*links).with_lidar(PARAMS.robot, "laser"))
    points = echoes(sensors.observe(robot.image(), robot.scan(), robot.odom, None, 0.0).rays) + np.array(
        [0.7, -0.4]
    )
    assert np.abs(np.abs(points).max(axis=1) - 2).mean() < 0.02


def test_tf_that_does_not_hold_the_lidar_changes_nothing_and_a_tilt_is_refused():
    loop = tree(link("a", "b"), link("b", "a"), link("base_link", "laser", rpy=(0, 0.6, 0)))
    assert loop.with_lidar(PARAMS.robot, "a", "base_link") == PARAMS.robot
    with pytest.raises(InputError, match="tilted"):
        loop.with_lidar(PARAMS.robot, "laser")


def test_a_mast_outside_the_body_is_masked_once_it_has_come_along_and_a_followed_wall_never():
    robot, lidar = robot_at(room(), (-1.5, 1.7, 0)), Lidar(PARAMS.robot)
    for command in [(0.2, 0.0)] * 100 + [(0.0, 1.0)] * 60:
        robot.drive(*command, 0.11)
        scan = robot.scan()
        mast = np.abs(scan.angles - 4.5) < 0.05
        scan.ranges[mast] = 0.3
        masked = lidar.cleaned(scan, robot.odom).ranges == MASKED
        assert not masked[np.abs(scan.angles - 4.5) > 0.13].any()
        assert masked[mast].all() or robot.travelled < 0.65


@pytest.mark.parametrize("period", [0.11, 0.6])
def test_nothing_in_a_cluttered_room_is_taken_for_a_part_of_the_robot(period):
    world, rng, lidar = generate_room(101), np.random.default_rng(0), Lidar(PARAMS.robot)
    robot = robot_at(world, world.home)
    for _ in range(1500):
        blocked = sweep(world.scene.shapes, 0.26, *robot.pose, 0.2, 0.0)[1]
        robot.drive(*((0.0, 1.5) if blocked else (0.2, rng.uniform(-0.2, 0.2))), period)
        assert not (lidar.cleaned(robot.scan(), robot.odom).ranges == MASKED).any()
    assert robot.travelled > 10


def test_a_camera_that_repeats_its_frame_while_the_robot_turns_counts_as_dark():
    robot, sensors = robot_at(room(BIN), (0, 0, 0)), Sensors(PARAMS.robot)
    frame = robot.image()
    for turn_rate, is_frozen in ((0.0, False), (0.0, False), (1.0, True)):
        robot.drive(0.0, turn_rate, 0.5)
        seen = sensors.observe(frame, robot.scan(), robot.odom, None, robot.time)
        assert (is_dark(seen.image), "camera is frozen" in sensors.fault) == (is_frozen, is_frozen)
    assert not is_dark(sensors.observe(robot.image(), robot.scan(), robot.odom, None, robot.time).image)


def test_driving_down_a_bare_corridor_is_not_slipping():
    sides = [{"from": [-15, y], "to": [15, y]} for y in (-0.7, 0.7)]
    params = override(PARAMS, {"sim.lidar": "lds01"})
    robot, watch = robot_at(world_of(square(15.0, walls=sides)), (0, 0, 0), 0, params), SlipWatch()
    for _ in range(100):
        robot.drive(0.25, 0.0, 0.2)
        assert watch.see(robot.time, robot.odom, echoes(robot.observe().rays)) == 0
