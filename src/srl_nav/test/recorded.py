"""Drives that are recorded in the troublesome ways of real robots."""

import math
from functools import cache

import numpy as np
from rosbags.rosbag2 import Writer
from scipy.spatial.transform import Rotation
from srl_nav_rigs.drives import PARAMS, robot_at
from srl_nav_rigs.worlds import square, world_of

from srl_nav.bags.types import ros2_types
from srl_nav.bags.writer import SensorWriter
from srl_nav.geometry.poses import between, to_frame
from srl_nav.params.loading import override

EPOCH, SECOND = 1_700_000_000 * 10**9, 10**9
THINGS = [
    {"box": [0.8, 0.5], "at": [0.2, 0.1]},
    {"box": [0.6, 1.2], "at": [2.1, -1.7]},
    {"cylinder": 0.2, "at": [-2, 1.9]},
]
ROOM = world_of(square(2.5, obstacles=THINGS, start=[-1.0, -1.0, 0.0]))
TOUR = ((1.2, -0.9), (1.3, 1.1), (0.3, 1.6), (-0.9, 0.9), (-1.6, 0.1), (-0.8, -0.6), (-1.2, -1.6))


def steer(robot, points):
    """Commands that take a robot through the points, by its true pose. A thumb is never quite steady."""
    for point in points:
        while math.dist(robot.pose[:2], point) > 0.15:
            x, y = to_frame(robot.pose, point)
            bearing = math.atan2(y, x)
            wish = (
                0.24 * (abs(bearing) < 0.5),
                np.clip(3 * bearing, -1.4, 1.4) + 0.4 * math.sin(2 * robot.time),
            )
            yield PARAMS.robot.as_guarded(*wish)
            assert not robot.crashed


@cache
def tour(**mounting):
    """(stamp, odometry) every 50 ms, and (stamp, scan, true pose in the home frame) every 200 ms."""
    params = override(
        PARAMS, {"sim.lidar": "lds01"} | {f"robot.{key}": value for key, value in mounting.items()}
    )
    robot, odometry, scans = robot_at(ROOM, ROOM.home, 0, params), [], []
    for tick, command in enumerate(steer(robot, TOUR)):
        stamp = EPOCH + tick * SECOND // 20
        odometry.append((stamp, robot.odom))
        if tick % 4 == 0:
            scans.append((stamp, robot.scan(), between(ROOM.home, robot.pose)))
        robot.drive(*(command if tick > 20 else (0.0, 0.0)), 0.05)
    return odometry, scans


def transforms(stamp, *links):
    """Each link is a parent, a child, x, y, roll and yaw."""

    def new(kind, *values):
        return ros2_types().types[kind.replace("/", "/msg/")](*values)

    def stamped(parent, child, x, y, roll, yaw):
        turn = new("geometry_msgs/Quaternion", *Rotation.from_euler("xyz", (roll, 0, yaw)).as_quat())
        header = new("std_msgs/Header", new("builtin_interfaces/Time", *divmod(stamp, SECOND)), parent)
        transform = new("geometry_msgs/Transform", new("geometry_msgs/Vector3", x, y, 0.0), turn)
        return new("geometry_msgs/TransformStamped", header, child, transform)

    return new("tf2_msgs/TFMessage", [stamped(*link) for link in links])


class Recorder(SensorWriter):
    """`alter` may change each message, and returns its receive time."""

    def __init__(self, bag, alter):
        super().__init__(bag)
        self._alter = alter

    def write(self, topic, received, message):
        super().write(topic, self._alter(topic, received, message), message)


def record(path, odometry, scans, alter=lambda topic, received, message: received, in_tf=False, **mounting):
    robot = PARAMS.robot.model_copy(update=mounting)
    with Writer(path, version=8) as bag:
        writer, mount = (
            Recorder(bag, alter),
            (*robot.lidar, math.pi * robot.lidar_upside_down, robot.lidar_yaw),
        )
        writer.write("tf_static", EPOCH, transforms(0, ("base_footprint", "base_scan", *mount)))
        for stamp, (x, y, yaw) in odometry:
            if in_tf:
                links = ("map", "odom", 0.01 * x, 0.0, 0.0, 0.0), ("odom", "base_footprint", x, y, 0.0, yaw)
                writer.write("tf", stamp, transforms(stamp, *links))
            else:
                writer.odometry(stamp, (x, y, yaw), (0.0, 0.0))
        for stamp, scan, *_ in scans:
            writer.scan(stamp, scan)
    return path
