"""Raw sensors to observations, at the sensors' rate."""

import struct
from functools import partial

import numpy as np
from cv_bridge import CvBridge
from nav_msgs.msg import Odometry
from rclpy.qos import ReliabilityPolicy
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import CompressedImage, Image, LaserScan
from srl_nav_interfaces.msg import Observation

from srl_nav.sensing.ros_fields import planar_pose, raw_scan, rgb_of, stamp_of
from srl_nav.sensing.synchroniser import SECOND, Synchroniser
from srl_nav_nodes.common import qos
from srl_nav_nodes.common.lifecycle import Job, SrlNode, run_node
from srl_nav_nodes.common.messages import observation_message
from srl_nav_nodes.common.parameters import Settings

_CAMERA = "camera/image_raw"


class Preprocessor(Job):
    transports = "DEFAULT"  # with shared memory, as a raw frame is larger than a UDP socket's buffer

    def __init__(self, node: SrlNode, settings: Settings) -> None:
        super().__init__(node, settings)
        with_camera, profile = (
            "camera" in self.params.representation.sensors,
            qos.for_sensors(settings.lockstep),
        )
        self._synchroniser, self._bridge = Synchroniser(self.params.robot, with_camera), CvBridge()
        self._last: Observation | None = None
        self._observations = node.publisher(Observation, "observation", qos.RELIABLE)
        node.subscribe(LaserScan, "scan", self._on_scan, profile)
        node.subscribe(Odometry, "odom", self._on_odometry, profile)
        if with_camera:
            self._raw = node.subscribe(Image, _CAMERA, self._on_raw_image, profile, raw=True)
            self._compressed = node.subscribe(
                CompressedImage, f"{_CAMERA}/compressed", self._on_compressed_image, profile
            )

    def _on_scan(self, scan: LaserScan) -> None:
        if self._last and stamp_of(scan) == stamp_of(self._last):
            self._observations.publish(self._last)  # lockstep repeats a scan for a node that missed it
            return
        self._synchroniser.add_scan(stamp_of(scan), raw_scan(scan))
        self._publish()

    def _on_odometry(self, odometry: Odometry) -> None:
        self._synchroniser.add_odometry(stamp_of(odometry), planar_pose(odometry.pose.pose))
        self._publish()

    def _on_raw_image(self, serialised: bytes) -> None:
        """Most frames are never used, so only the stamp that each begins with is read at once."""
        if self._compressed:
            self._settle_on_raw_images()
        seconds, nanoseconds = struct.unpack_from("<iI", serialised, 4)
        self._synchroniser.add_image(seconds * SECOND + nanoseconds, partial(self._to_rgb, serialised))
        self._publish()

    def _settle_on_raw_images(self) -> None:
        node, cameras = self.node, self.node.get_publishers_info_by_topic(_CAMERA)
        node.destroy_subscription(self._compressed)  # or the camera would compress every frame for us
        self._compressed = None
        # Read best-effort, half of all 640x480 frames are lost, even on one machine.
        reliable = {camera.qos_profile.reliability for camera in cameras} == {ReliabilityPolicy.RELIABLE}
        if reliable and not self.settings.lockstep:
            node.destroy_subscription(self._raw)
            node.subscribe(Image, _CAMERA, self._on_raw_image, qos.NEWEST, raw=True)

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
            self._last = observation_message(stamp, observation)
            self._observations.publish(self._last)
            self.node.report("")
        for reason in self._synchroniser.dropped:
            self.node.report(f"dropped a scan: {reason}")
        self._synchroniser.dropped.clear()


def main() -> int:
    return run_node("preprocessor", Preprocessor)
