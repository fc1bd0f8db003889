"""Publishes transforms. Every ROS install has tf2_msgs; the test wheels do not."""

from collections.abc import Sequence
from importlib.util import find_spec

import numpy as np
from geometry_msgs.msg import Transform, TransformStamped, Vector3

from srl_nav_nodes.common import qos
from srl_nav_nodes.common.lifecycle import SrlNode
from srl_nav_nodes.common.messages import header, pose_message

Link = tuple[str, str, Sequence[float] | np.ndarray]  # parent, child, and the child's planar pose


class Frames:
    def __init__(self, node: SrlNode) -> None:
        self._publisher = None
        if find_spec("tf2_msgs") is None:
            node.get_logger().warning("tf2_msgs is not installed, so nothing is published on tf")
            return
        from tf2_msgs.msg import TFMessage

        self._message_type, self._publisher = TFMessage, node.publisher(TFMessage, "tf", qos.RELIABLE)

    def publish(self, stamp: int, *links: Link) -> None:
        if self._publisher and self._publisher.get_subscription_count():
            self._publisher.publish(
                self._message_type(transforms=[_transform(stamp, *link) for link in links])
            )


def _transform(stamp: int, parent: str, child: str, pose: Sequence[float] | np.ndarray) -> TransformStamped:
    place = pose_message(pose)
    transform = Transform(
        translation=Vector3(x=place.position.x, y=place.position.y), rotation=place.orientation
    )
    return TransformStamped(header=header(stamp, parent), child_frame_id=child, transform=transform)
