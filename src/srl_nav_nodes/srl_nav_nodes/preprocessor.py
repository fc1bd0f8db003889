"""Raw sensors to observations, at the sensors' rate."""

from functools import partial

import numpy as np
from cv_bridge import CvBridge
from nav_msgs.msg import Odometry
from sensor_msgs.msg import CompressedImage, Image, LaserScan
from srl_nav_interfaces.msg import Observation

from srl_nav.sensing.image import reduce_image
from srl_nav.sensing.ros_fields import planar_pose, raw_scan, rgb_of, stamp_of
from srl_nav.sensing.synchroniser import Synchroniser
from srl_nav_nodes import qos
from srl_nav_nodes.lifecycle import Job, SrlNode, run_node
from srl_nav_nodes.messages import observation_message
from srl_nav_nodes.parameters import Settings


class Preprocessor(Job):
    def __init__(self, node: SrlNode, settings: Settings) -> None:
        super().__init__(node, settings)
        with_camera, profile = (
            "camera" in self.params.representation.sensors,
            qos.for_sensors(settings.lockstep),
        )
        self._synchroniser, self._bridge = Synchroniser(with_camera), CvBridge()
        self._last: Observation | None = None
        self._observations = node.publisher(Observation, "observation", qos.RELIABLE)
        node.subscribe(LaserScan, "scan", self._on_scan, profile)
        node.subscribe(Odometry, "odom", self._on_odometry, profile)
        if with_camera:
            node.subscribe(Image, "camera/image_raw", self._on_raw_image, profile)
            self._compressed = node.subscribe(
                CompressedImage, "camera/image_raw/compressed", self._on_compressed_image, profile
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

    def _on_raw_image(self, image: Image) -> None:
        if self._compressed:  # or the camera would go on compressing every frame for us
            self.node.destroy_subscription(self._compressed)
            self._compressed = None
        reduced = reduce_image(self._to_rgb(image))  # at once: two seconds of raw frames are 55 MB
        self._synchroniser.add_image(stamp_of(image), lambda: reduced)
        self._publish()

    def _on_compressed_image(self, image: CompressedImage) -> None:
        self._synchroniser.add_image(stamp_of(image), partial(rgb_of, image))
        self._publish()

    def _to_rgb(self, image: Image) -> np.ndarray:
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
