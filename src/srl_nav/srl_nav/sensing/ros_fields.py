"""Reads ROS messages by their fields alone, so that live nodes and bags take the same path."""

import math
from typing import Any

import numpy as np

from srl_nav.sensing.image import FLOOR_SHAPE, IMAGE_SHAPE, NO_IMAGE
from srl_nav.sensing.observation import FloorView, Observation
from srl_nav.sensing.scan import RawScan
from srl_nav.sensing.synchroniser import SECOND


def nanoseconds(time: Any) -> int:
    return time.sec * SECOND + time.nanosec


def stamp_of(message: Any) -> int:
    return nanoseconds(message.header.stamp)


def planar_pose(pose: Any) -> tuple[float, float, float]:
    """From a `geometry_msgs/Pose`."""
    return pose.position.x, pose.position.y, _yaw(pose.orientation)


def planar_transform(transform: Any) -> tuple[float, float, float]:
    return transform.translation.x, transform.translation.y, _yaw(transform.rotation)


def _yaw(q: Any) -> float:
    return math.atan2(2 * (q.w * q.z + q.x * q.y), q.w * q.w + q.x * q.x - q.y * q.y - q.z * q.z)


def raw_scan(scan: Any) -> RawScan:
    """From a `sensor_msgs/LaserScan`."""
    range_max = scan.range_max if scan.range_max > 0 else math.inf  # some drivers leave it unset
    ranges, angles = np.asarray(scan.ranges, np.float32), (float(scan.angle_min), float(scan.angle_increment))
    return RawScan(
        ranges, *angles, range_max, getattr(scan, "range_min", 0.0), getattr(scan, "time_increment", 0.0)
    )


def rgb_of(image: Any) -> np.ndarray:
    """From a `sensor_msgs/Image` or `CompressedImage`."""
    from srl_nav.sensing.decoding import decode_compressed, decode_raw  # it loads OpenCV

    data = np.frombuffer(image.data, np.uint8)
    if hasattr(image, "format"):
        return decode_compressed(data, image.format)
    return decode_raw(data, image.height, image.width, image.step, image.encoding, image.is_bigendian)


def observation_of(message: Any) -> Observation:
    """From a `srl_nav_interfaces/Observation`, or a `State`, which has no image."""
    image = np.array(getattr(message, "image", NO_IMAGE), np.uint8).reshape(IMAGE_SHAPE)
    scan, odom = np.array(message.scan, np.float32), np.array(message.odom, np.float32)
    rays = np.array(getattr(message, "rays", ()), np.float32).reshape(-1, 3)  # format 1 has none
    stamp = stamp_of(message) / SECOND
    return Observation(image, scan, odom, None, rays if len(rays) else None, stamp, floor_of(message))


def floor_of(message: Any) -> FloorView | None:
    if len(getattr(message, "floor", ())) != math.prod(FLOOR_SHAPE):
        return None
    return FloorView(
        np.array(message.floor, np.uint8).reshape(FLOOR_SHAPE), np.array(message.floor_odom, np.float32)
    )
