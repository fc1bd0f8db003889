"""Writes a TurtleBot3's standard topics as a bag that Humble can play."""

import math
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from rosbags.rosbag2 import Writer

from srl_nav.bags.types import COMPRESSED_IMAGE, IMAGE, ODOMETRY, SCAN, TRANSITION, ros2_types
from srl_nav.experience.transition import Transition
from srl_nav.sensing.scan import RawScan
from srl_nav.sensing.synchroniser import SECOND

HUMBLE_VERSION: Any = 8  # version 9 stores QoS in a form that Humble rejects


class SensorWriter:
    def __init__(self, writer: Writer, namespace: str = "") -> None:
        self._writer, self._namespace = writer, namespace
        self._connections: dict[str, Any] = {}

    def sensors(
        self, stamp: int, rgb: np.ndarray, scan: RawScan, odom: Sequence[float], velocity: Sequence[float]
    ) -> None:
        self.odometry(stamp, odom, velocity)
        self.image(stamp, rgb)
        self.scan(stamp, scan)

    def transition(self, stamp: int, number: int, step: Transition, command: Sequence[float]) -> None:
        """`stamp` is that of its end."""
        ends, empty = (step.observation, step.next_observation), np.zeros(0, np.float32)
        seen = [
            _new(
                "srl_nav_interfaces/msg/Observation",
                _header(max(0, stamp - round((ends[1].stamp - each.stamp) * SECOND)), "base_footprint"),
                *(each.image.ravel(), each.scan, empty, each.odom, "odom", empty.astype(np.uint8), each.odom),
            )
            for each in ends
        ]
        poses = np.concatenate([empty, *(each.true_pose for each in ends if each.true_pose is not None)])
        result = step.action, _twist(command), step.exact, step.reward, step.outcome or "", poses
        self.write(
            "transition", stamp, _new(TRANSITION, number, step.episode, step.step, *seen, step.goal, *result)
        )

    def scan(self, stamp: int, scan: RawScan) -> None:
        angles = (
            scan.angle_min,
            scan.angle_min + scan.angle_increment * (len(scan.ranges) - 1),
            scan.angle_increment,
        )
        values = (
            *angles,
            scan.time_increment,
            scan.duration or 0.2,
            scan.range_min,
            scan.range_max,
            scan.ranges.astype(np.float32),
            np.zeros(0, np.float32),
        )
        self.write("scan", stamp, _new(SCAN, _header(stamp, "base_scan"), *values))

    def image(self, stamp: int, rgb: np.ndarray, jpeg: bool = False) -> None:
        header, (height, width, _) = _header(stamp, "camera_rgb_optical_frame"), rgb.shape
        if jpeg:
            data = cv2.imencode(".jpg", rgb[..., ::-1])[1].ravel()
            self.write(
                "camera/image_raw/compressed",
                stamp,
                _new(COMPRESSED_IMAGE, header, "rgb8; jpeg compressed bgr8", data),
            )
        else:
            self.write(
                "camera/image_raw",
                stamp,
                _new(IMAGE, header, height, width, "rgb8", 0, 3 * width, rgb.ravel()),
            )

    def odometry(self, stamp: int, pose: Sequence[float], velocity: Sequence[float]) -> None:
        def part(name: str, *values: Any) -> Any:
            return _new(f"geometry_msgs/msg/{name}", *values)

        turn = part("Quaternion", 0.0, 0.0, math.sin(pose[2] / 2), math.cos(pose[2] / 2))
        place = part(
            "PoseWithCovariance", part("Pose", part("Point", pose[0], pose[1], 0.0), turn), np.zeros(36)
        )
        motion = part("TwistWithCovariance", _twist(velocity), np.zeros(36))
        self.write("odom", stamp, _new(ODOMETRY, _header(stamp, "odom"), "base_footprint", place, motion))

    def write(self, topic: str, received: int, message: Any) -> None:
        kind, types = message.__msgtype__, ros2_types()
        if topic not in self._connections:
            self._connections[topic] = self._writer.add_connection(
                f"{self._namespace}/{topic}", kind, typestore=types
            )
        self._writer.write(self._connections[topic], received, types.serialize_cdr(message, kind))


def _new(kind: str, *values: Any) -> Any:
    return ros2_types().types[kind](*values)


def _twist(velocity: Sequence[float]) -> Any:
    vectors = (velocity[0], 0.0, 0.0), (0.0, 0.0, velocity[1])
    return _new("geometry_msgs/msg/Twist", *(_new("geometry_msgs/msg/Vector3", *each) for each in vectors))


def _header(stamp: int, frame: str) -> Any:
    return _new("std_msgs/msg/Header", _new("builtin_interfaces/msg/Time", *divmod(stamp, SECOND)), frame)
