"""From the library's types to messages. `srl_nav.sensing.ros_fields` goes the other way."""

import array
import math
import os
from collections.abc import Sequence

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, Pose, Quaternion, Twist, TwistStamped, Vector3
from nav_msgs.msg import Odometry
from sensor_msgs.msg import Image, LaserScan
from srl_nav_interfaces.msg import Model as ModelMsg
from srl_nav_interfaces.msg import Observation as ObservationMsg
from std_msgs.msg import Header

from srl_nav.params.schema import Params
from srl_nav.sensing.observation import Observation
from srl_nav.sensing.scan import RawScan
from srl_nav.sensing.synchroniser import SECOND
from srl_nav.storage.model import Model

HOME_FRAME, ODOM_FRAME, BASE_FRAME = "map", "odom", "base_footprint"
SCAN_FRAME, CAMERA_FRAME = "base_scan", "camera_rgb_optical_frame"


def time_message(stamp: int) -> Time:
    return Time(sec=stamp // SECOND, nanosec=stamp % SECOND)


def header(stamp: int, frame: str = BASE_FRAME) -> Header:
    return Header(stamp=time_message(stamp), frame_id=frame)


def floats(values: np.ndarray | Sequence[float]) -> array.array:
    return array.array("f", np.asarray(values, np.float32).tobytes())


def twist(speed: float, turn_rate: float) -> Twist:
    return Twist(linear=Vector3(x=float(speed)), angular=Vector3(z=float(turn_rate)))


def motor_type(params: Params) -> type:
    stamped = os.environ.get("ROS_DISTRO", "humble") not in ("humble", "iron")  # as ROBOTIS's drivers have it
    return {"twist": Twist, "twist_stamped": TwistStamped}.get(
        params.guard.cmd_vel, TwistStamped if stamped else Twist
    )


def command_in(message: Twist) -> tuple[float, float]:
    return message.linear.x, message.angular.z


def pose_message(pose: Sequence[float] | np.ndarray) -> Pose:
    x, y, yaw = map(float, pose)
    return Pose(position=Point(x=x, y=y), orientation=Quaternion(z=math.sin(yaw / 2), w=math.cos(yaw / 2)))


def scan_message(stamp: int, scan: RawScan) -> LaserScan:
    message = LaserScan(header=header(stamp, SCAN_FRAME), ranges=floats(scan.ranges))
    message.time_increment, message.scan_time = scan.time_increment, scan.duration or 0.2
    message.angle_min, message.angle_increment = scan.angle_min, scan.angle_increment
    message.angle_max = scan.angle_min + scan.angle_increment * (len(scan.ranges) - 1)
    message.range_min, message.range_max = scan.range_min, scan.range_max
    return message


def image_message(stamp: int, rgb: np.ndarray) -> Image:
    message = Image(header=header(stamp, CAMERA_FRAME), encoding="rgb8", step=3 * rgb.shape[1])
    (message.height, message.width), message.data = rgb.shape[:2], array.array("B", rgb.tobytes())
    return message


def odometry_message(stamp: int, pose: Sequence[float], velocity: tuple[float, float]) -> Odometry:
    message = Odometry(header=header(stamp, ODOM_FRAME), child_frame_id=BASE_FRAME)
    message.pose.pose, message.twist.twist = pose_message(pose), twist(*velocity)
    return message


def observation_message(stamp: int, seen: Observation, odom_frame: str, base_frame: str) -> ObservationMsg:
    rays = floats([] if seen.rays is None else seen.rays)
    message = ObservationMsg(
        header=header(stamp, base_frame),
        image=seen.image.ravel(),
        scan=seen.scan,
        rays=rays,
        odom=seen.odom,
        odom_frame=odom_frame,
    )
    if seen.floor:
        message.floor, message.floor_odom = array.array("B", seen.floor.pixels.tobytes()), seen.floor.odom
    return message


def model_message(model: Model) -> ModelMsg:
    return ModelMsg(id=model.id, content=array.array("B", model.to_bytes()))
