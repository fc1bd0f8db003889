"""The message types that bags are read by. Definitions inside a bag are never loaded."""

from functools import cache

from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from srl_nav.yaml_file import DATA

SCAN = "sensor_msgs/msg/LaserScan"
IMAGE = "sensor_msgs/msg/Image"
COMPRESSED_IMAGE = "sensor_msgs/msg/CompressedImage"
ODOMETRY = "nav_msgs/msg/Odometry"
TRANSITION = "srl_nav_interfaces/msg/Transition"


@cache
def ros2_types() -> Typestore:
    store = get_typestore(Stores.ROS2_HUMBLE)
    for name in ("Observation", "Transition"):
        definition = (DATA / "msg" / f"{name}.msg").read_text("utf-8")
        store.register(get_types_from_msg(definition, f"srl_nav_interfaces/msg/{name}"))
    return store


@cache
def ros1_types() -> Typestore:
    return get_typestore(Stores.ROS1_NOETIC)
