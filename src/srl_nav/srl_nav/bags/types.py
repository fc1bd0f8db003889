"""The message types that bags are read by. Definitions inside a bag are never loaded."""

from contextlib import suppress
from functools import cache
from typing import Any

from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from srl_nav.yaml_file import DATA

SCAN = "sensor_msgs/msg/LaserScan"
IMAGE = "sensor_msgs/msg/Image"
COMPRESSED_IMAGE = "sensor_msgs/msg/CompressedImage"
ODOMETRY = "nav_msgs/msg/Odometry"
TRANSFORMS = ("tf2_msgs/msg/TFMessage", "tf/msg/tfMessage")
TRANSITION = "srl_nav_interfaces/msg/Transition"


@cache
def ros2_types(folder: str = "msg") -> Typestore:
    store = get_typestore(Stores.ROS2_HUMBLE)
    for name in ("Observation", "Transition"):
        definition = (DATA / folder / f"{name}.msg").read_text("utf-8")
        store.register(get_types_from_msg(definition, f"srl_nav_interfaces/msg/{name}"))
    return store


def decode_ros2(data: bytes, kind: str) -> Any:
    """Humble stores no definitions, so a transition is of the newest layout that it fills exactly."""
    if kind == TRANSITION:
        with suppress(Exception):  # the wrong layout may fail at any field
            message = ros2_types().deserialize_cdr(data, kind)
            if 0 <= len(data) - len(ros2_types().serialize_cdr(message, kind)) < 4:
                return message
        return ros2_types("msg_v1").deserialize_cdr(data, kind)
    return ros2_types().deserialize_cdr(data, kind)


@cache
def ros1_types() -> Typestore:
    store = get_typestore(Stores.ROS1_NOETIC)
    for name in TRANSFORMS:
        store.register(get_types_from_msg("geometry_msgs/TransformStamped[] transforms", name))
    return store
