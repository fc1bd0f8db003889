"""Reads ROS messages by their fields alone, so that live nodes and bags take the same path."""

import math
from typing import Any

import numpy as np

from srl_nav.sensing.image import IMAGE_SHAPE
from srl_nav.sensing.observation import Observation
from srl_nav.sensing.scan import RawScan
from srl_nav.sensing.synchroniser import SECOND


def nanoseconds(time: Any) -> int:
    return time.sec * SECOND + time.nanosec


def stamp_of(message: Any) -> int:
    return nanoseconds(message.header.stamp)


def planar_pose(pose: Any) -> tuple[float, float, float]:
    """From a `geometry_msgs/Pose`."""
    q = pose.orientation
    yaw = math.atan2(2 * (q.w * q.z + q.x * q.y), q.w * q.w + q.x * q.x - q.y * q.y - q.z * q.z)
    return pose.position.x, pose.position.y, yaw


def raw_scan(scan: Any) -> RawScan:
    """From a `sensor_msgs/LaserScan`."""
    range_max = scan.range_max if scan.range_max > 0 else math.inf  # some drivers leave it unset
    return RawScan(np.asarray(scan.ranges, np.float32), scan.angle_min, scan.angle_increment, range_max)


def rgb_of(image: Any) -> np.ndarray:
    """From a `sensor_msgs/Image` or `CompressedImage`."""
    from srl_nav.sensing.decoding import decode_compressed, decode_raw  # it loads OpenCV

    data = np.frombuffer(image.data, np.uint8)
    if hasattr(image, "format"):
        return decode_compressed(data, image.format)
    return decode_raw(data, image.height, image.width, image.step, image.encoding, image.is_bigendian)


def observation_of(message: Any) -> Observation:
    """From a `srl_nav_interfaces/Observation`."""
    image = np.array(message.image, np.uint8).reshape(IMAGE_SHAPE)
    return Observation(image, np.array(message.scan, np.float32), np.array(message.odom, np.float32))
