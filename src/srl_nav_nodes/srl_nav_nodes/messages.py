"""From the library's types to messages. `srl_nav.sensing.ros_fields` goes the other way."""

import array
import math
from collections.abc import Sequence

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, Pose, Quaternion, Twist, Vector3
from srl_nav_interfaces.msg import Model as ModelMsg
from srl_nav_interfaces.msg import Observation as ObservationMsg
from std_msgs.msg import Header

from srl_nav.sensing.observation import Observation
from srl_nav.sensing.synchroniser import SECOND
from srl_nav.training.model import Model

HOME_FRAME, ODOM_FRAME, BASE_FRAME = "map", "odom", "base_footprint"


def time_message(stamp: int) -> Time:
    return Time(sec=stamp // SECOND, nanosec=stamp % SECOND)


def header(stamp: int, frame: str = BASE_FRAME) -> Header:
    return Header(stamp=time_message(stamp), frame_id=frame)


def floats(values: np.ndarray | Sequence[float]) -> array.array:
    return array.array("f", np.asarray(values, np.float32).tobytes())


def twist(speed: float, turn_rate: float) -> Twist:
    return Twist(linear=Vector3(x=float(speed)), angular=Vector3(z=float(turn_rate)))


def command_in(message: Twist) -> tuple[float, float]:
    return message.linear.x, message.angular.z


def pose_message(pose: Sequence[float] | np.ndarray) -> Pose:
    x, y, yaw = map(float, pose)
    return Pose(position=Point(x=x, y=y), orientation=Quaternion(z=math.sin(yaw / 2), w=math.cos(yaw / 2)))


def observation_message(stamp: int, seen: Observation) -> ObservationMsg:
    return ObservationMsg(header=header(stamp), image=seen.image.ravel(), scan=seen.scan, odom=seen.odom)


def model_message(model: Model) -> ModelMsg:
    return ModelMsg(id=model.id, content=array.array("B", model.to_bytes()))
