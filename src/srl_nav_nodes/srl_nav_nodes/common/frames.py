"""Transforms: publishing ours, and reading the robot's."""

import math
import time
from collections import deque
from collections.abc import Sequence
from copy import deepcopy
from functools import partial

import numpy as np
from geometry_msgs.msg import Pose, PoseStamped, Quaternion, Transform, TransformStamped, Vector3
from rclpy.serialization import deserialize_message
from tf2_msgs.msg import TFMessage

from srl_nav.errors import InputError
from srl_nav.geometry.poses import between, compose
from srl_nav.params.schema import RobotParams
from srl_nav.sensing.ros_fields import planar_pose
from srl_nav.sensing.synchroniser import SECOND
from srl_nav.sensing.transforms import Transforms
from srl_nav_nodes.common import qos
from srl_nav_nodes.common.lifecycle import SrlNode
from srl_nav_nodes.common.messages import BASE_FRAME, CAMERA_FRAME, HOME_FRAME, SCAN_FRAME, header

POST_DATED = SECOND  # so that a look-up at "now" finds a transform on both sides
_KEPT, _STALE = 200, 3.0  # messages, s
_LINK_HEIGHT = 0.01  # m; of a TurtleBot3's base_link


def link(
    stamp: int, parent: str, child: str, pose: Sequence[float] | np.ndarray, z: float = 0.0, roll: float = 0.0
) -> TransformStamped:
    x, y, yaw = map(float, pose)
    (cy, sy), (cr, sr) = ((math.cos(angle / 2), math.sin(angle / 2)) for angle in (yaw, roll))
    rotation = Quaternion(x=cy * sr, y=sy * sr, z=sy * cr, w=cy * cr)
    transform = Transform(translation=Vector3(x=x, y=y, z=z), rotation=rotation)
    return TransformStamped(header=header(stamp, parent), child_frame_id=child, transform=transform)


def home_link(
    stamp: int, odom_frame: str, pose: np.ndarray, odom: Sequence[float] | np.ndarray
) -> TransformStamped:
    """The robot publishes odometry to base, and a frame has one parent."""
    return link(stamp + POST_DATED, HOME_FRAME, odom_frame, compose(pose, between(odom, np.zeros(3))))


def body_links(robot: RobotParams) -> TFMessage:
    lidar, camera = (*robot.lidar, robot.lidar_yaw), (*robot.camera[:2], robot.camera_yaw - math.pi / 2)
    links = [
        link(0, BASE_FRAME, "base_link", (0, 0, 0), _LINK_HEIGHT),
        link(
            0, "base_link", SCAN_FRAME, lidar, robot.lidar_z - _LINK_HEIGHT, math.pi * robot.lidar_upside_down
        ),
        link(0, "base_link", CAMERA_FRAME, camera, robot.camera_z - _LINK_HEIGHT, -math.pi / 2),
    ]
    return TFMessage(transforms=links)


class Broadcaster:
    """Under a namespace, a TurtleBot3 keeps to /tf and prefixes its frames. Others use the namespace's tf."""

    def __init__(self, node: SrlNode) -> None:
        self._prefix = f"{node.get_namespace().strip('/')}/"
        self._own = node.publisher(TFMessage, "tf", qos.RELIABLE)
        self._shared = node.publisher(TFMessage, "/tf", qos.RELIABLE) if self._prefix != "/" else self._own

    def publish(self, *links: TransformStamped) -> None:
        publisher = self._shared if links[0].child_frame_id.startswith(self._prefix) else self._own
        if publisher.get_subscription_count():
            publisher.publish(TFMessage(transforms=list(links)))


class Listener:
    """The newest of every link. Messages are kept unread until they are needed, which is seldom."""

    def __init__(self, node: SrlNode) -> None:
        self._fixed = Transforms()
        self._moving: deque[tuple[float, bool, bytes]] = deque(maxlen=_KEPT)
        self._prefix = f"{node.get_namespace()}/".lstrip("/")
        for root in ("", "/") if self._prefix else ("",):
            own = not root
            node.subscribe(
                TFMessage, root + "tf_static", partial(self._hear_fixed, own), qos.STATIC, always=True
            )
            node.subscribe(TFMessage, root + "tf", partial(self._hear_moving, own), qos.BEST_EFFORT, raw=True)

    def in_frame(self, target: str, message: PoseStamped) -> tuple[float, float, float]:
        """A pose with no frame is taken to be there already."""
        frame, pose = message.header.frame_id.lstrip("/") or target, message.pose
        if frame == target:
            return planar_pose(pose)
        tree = deepcopy(self._fixed)
        for heard_at, own, content in self._moving:
            if time.monotonic() - heard_at < _STALE:
                self._add(tree, own, deserialize_message(content, TFMessage))
        tree.add(TransformStamped(header=header(0, frame), child_frame_id="?", transform=_transform_of(pose)))
        if (found := tree.seen_from(target, "?")) is None:
            raise InputError(
                f"tf has no way from its frame, {frame}, to {target}; is the robot sure of its pose?"
            )
        return found[0, 3], found[1, 3], math.atan2(found[1, 0], found[0, 0])

    def _hear_fixed(self, own: bool, message: TFMessage) -> None:
        self._add(self._fixed, own, message)

    def _hear_moving(self, own: bool, content: bytes) -> None:
        self._moving.append((time.monotonic(), own, content))

    def _add(self, tree: Transforms, own: bool, message: TFMessage) -> None:
        """On the shared topics, a frame with no prefix may be another robot's."""
        for each in message.transforms:
            if own or each.child_frame_id.startswith(self._prefix):
                tree.add(each)


def _transform_of(pose: Pose) -> Transform:
    return Transform(
        translation=Vector3(x=pose.position.x, y=pose.position.y, z=pose.position.z),
        rotation=pose.orientation,
    )


class Mounting:
    """Until tf tells where the lidar is, the parameters do."""

    def __init__(self, node: SrlNode, robot: RobotParams) -> None:
        self._robot, self._prefix = robot, f"{node.get_namespace()}/".lstrip("/")
        self._own, self._shared = Transforms(), Transforms()
        self._known: tuple[tuple[str, str], RobotParams] | None = None
        self._asked_at = 0.0
        node.subscribe(TFMessage, "tf_static", partial(self._hear, self._own), qos.STATIC, always=True)
        if self._prefix:
            node.subscribe(
                TFMessage, "/tf_static", partial(self._hear, self._shared), qos.STATIC, always=True
            )

    def robot(self, frame: str, base: str = "") -> RobotParams:
        """Of two lidars on one topic, the second is refused."""
        if self._known and frame != self._known[0][0] and time.monotonic() - self._asked_at < 1.0:
            raise InputError(
                f"scan has two lidars, in the frames {self._known[0][0]} and {frame}; the first is used"
            )
        self._asked_at = time.monotonic()
        if self._known is None or self._known[0] != (frame, base):
            # An LDS-03's driver leaves the namespace out of its frame.
            robot = self._shared.with_lidar(
                self._robot, self._prefix + frame.removeprefix(self._prefix), base
            )
            self._known = (frame, base), self._own.with_lidar(robot, frame, base)
        return self._known[1]

    def _hear(self, tree: Transforms, message: TFMessage) -> None:
        for each in message.transforms:
            tree.add(each)
        self._known = None
