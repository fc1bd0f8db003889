"""Raw sensors to observations, at the sensors' rate."""

import array
import struct
from functools import partial

import cv2
import numpy as np
from cv_bridge import CvBridge
from nav_msgs.msg import Odometry
from rclpy.qos import ReliabilityPolicy
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import CompressedImage, Image, LaserScan
from srl_nav_interfaces.msg import Observation

from srl_nav.sensing.image import NO_IMAGE, SMALL_CAMERA
from srl_nav.sensing.ros_fields import planar_pose, raw_scan, rgb_of, stamp_of
from srl_nav.sensing.synchroniser import SECOND, Synchroniser
from srl_nav_nodes.common import qos
from srl_nav_nodes.common.frames import Mounting
from srl_nav_nodes.common.lifecycle import Job, SrlNode, run_node
from srl_nav_nodes.common.messages import BASE_FRAME, CAMERA_FRAME, ODOM_FRAME, header, observation_message
from srl_nav_nodes.common.parameters import Settings

CAMERAS = ("camera/image_raw", "image_raw")  # of camera_ros, and of v4l2_camera
_SMALL_SIZE = 160, 120


class Preprocessor(Job):
    transports = "DEFAULT"  # with shared memory, as a raw frame is larger than a UDP socket's buffer

    def __init__(self, node: SrlNode, settings: Settings) -> None:
        super().__init__(node, settings)
        with_camera = "camera" in self.params.representation.sensors
        profile = qos.for_sensors(settings.lockstep)
        self._synchroniser, self._bridge = (
            Synchroniser(self.params.robot, with_camera, live=not settings.lockstep),
            CvBridge(),
        )
        self._mounting, self._frames = Mounting(node, self.params.robot), (ODOM_FRAME, BASE_FRAME)
        self._last: Observation | None = None
        self._observations = node.publisher(Observation, "observation", qos.RELIABLE)
        self._small = node.publisher(CompressedImage, f"{SMALL_CAMERA}/compressed", qos.RELIABLE)
        node.subscribe(LaserScan, "scan", self._on_scan, profile)
        node.subscribe(Odometry, "odom", self._on_odometry, profile)
        self._cameras = {}  # until one has sent a raw frame
        for topic in CAMERAS if with_camera else ():
            self._cameras[topic] = node.subscribe(
                Image, topic, partial(self._on_raw_image, topic), profile, raw=True
            )
            packed = f"{topic}/compressed"
            self._cameras[packed] = node.subscribe(
                CompressedImage, packed, self._on_compressed_image, profile
            )

    def _on_scan(self, scan: LaserScan) -> None:
        if self._last and stamp_of(scan) == stamp_of(self._last):
            self._observations.publish(self._last)  # lockstep repeats a scan for a node that missed it
            return
        self._synchroniser.sensors.mount(self._mounting.robot(scan.header.frame_id, self._frames[1]))
        self._synchroniser.add_scan(stamp_of(scan), raw_scan(scan))
        self._publish()

    def _on_odometry(self, odometry: Odometry) -> None:
        self._frames = odometry.header.frame_id or ODOM_FRAME, odometry.child_frame_id or BASE_FRAME
        self._synchroniser.add_odometry(stamp_of(odometry), planar_pose(odometry.pose.pose))
        self._publish()

    def _on_raw_image(self, topic: str, serialised: bytes) -> None:
        """Most frames are never used, so only the stamp that each begins with is read at once."""
        if self._cameras:
            self._settle_on(topic)
        seconds, nanoseconds = struct.unpack_from("<iI", serialised, 4)
        self._synchroniser.add_image(seconds * SECOND + nanoseconds, partial(self._to_rgb, serialised))
        self._publish()

    def _settle_on(self, topic: str) -> None:
        node, cameras, chosen = (
            self.node,
            self.node.get_publishers_info_by_topic(topic),
            self._cameras.pop(topic),
        )
        while self._cameras:  # or the camera would compress every frame for us
            node.destroy_subscription(self._cameras.popitem()[1])
        # Read best-effort, half of all 640x480 frames are lost, even on one machine.
        reliable = {camera.qos_profile.reliability for camera in cameras} == {ReliabilityPolicy.RELIABLE}
        if reliable and not self.settings.lockstep:
            node.destroy_subscription(chosen)
            node.subscribe(Image, topic, partial(self._on_raw_image, topic), qos.NEWEST, raw=True)

    def _on_compressed_image(self, image: CompressedImage) -> None:
        self._synchroniser.add_image(stamp_of(image), partial(rgb_of, image))
        self._publish()

    def _to_rgb(self, serialised: bytes) -> np.ndarray:
        image = deserialize_message(serialised, Image)
        if image.encoding == "rgb8" and len(image.data) == 3 * image.width * image.height:
            return self._bridge.imgmsg_to_cv2(image)
        return rgb_of(image)  # any conversion is the library's, so that a bag gives the very same pixels

    def _publish(self) -> None:
        for stamp, observation in self._synchroniser.ready():
            seen = observation if self.params.watches_floor else observation._replace(floor=None)
            self._last = observation_message(stamp, seen, *self._frames)
            self._observations.publish(self._last)
            silent = (
                self._synchroniser.camera_is_silent
                * f"no frames on {' or '.join(CAMERAS)}; the camera counts as dark"
            )
            self.node.report(self._synchroniser.sensors.fault or silent)
            if self._small.get_subscription_count() and self._synchroniser.frame is not NO_IMAGE:
                self._small.publish(_as_jpeg(stamp, self._synchroniser.frame))
        for reason in self._synchroniser.dropped:
            self.node.report(f"dropped a scan: {reason}")
        self._synchroniser.dropped.clear()


def _as_jpeg(stamp: int, rgb: np.ndarray) -> CompressedImage:
    small = (
        cv2.resize(rgb, _SMALL_SIZE, interpolation=cv2.INTER_AREA) if rgb.shape[1] > _SMALL_SIZE[0] else rgb
    )
    data = array.array("B", cv2.imencode(".jpg", small[..., ::-1])[1].tobytes())
    return CompressedImage(header=header(stamp, CAMERA_FRAME), format="rgb8; jpeg compressed bgr8", data=data)


def main() -> int:
    return run_node("preprocessor", Preprocessor)
