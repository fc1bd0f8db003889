"""The built-in simulator behind a stock TurtleBot3's interface: no clock, no reset and no true pose.

Arguments: a world, a lidar, a parameter file and a log. The log gets the truth, for scoring: a line of
steady time, x, y, yaw, v, w and crashed, whenever the motors or the odometry are updated. SIGUSR1 stops
and starts the lidar. With a fifth argument, an outside tracker publishes the true pose on that topic.
"""

import signal
import time

import cv2
import numpy as np
import rclpy
from geometry_msgs.msg import PoseStamped, Twist
from nav_msgs.msg import Odometry
from rclpy.qos import qos_profile_sensor_data
from rclpy.utilities import remove_ros_args
from sensor_msgs.msg import Image, LaserScan
from tf2_msgs.msg import TFMessage

from srl_nav.geometry.poses import between, compose
from srl_nav.params.loading import load_params
from srl_nav.sim.simulator import Simulator
from srl_nav.sim.world import load_world
from srl_nav_nodes.common import qos
from srl_nav_nodes.common.frames import body_links
from srl_nav_nodes.common.messages import (
    command_in,
    image_message,
    odometry_message,
    pose_message,
    scan_message,
)

TRACKER_FRAME = (3.0, -1.0, 0.7)
MOUNTING = {"robot.lidar_yaw": 2.0}  # the nodes can learn it only from tf


class StockRobot:
    def __init__(self, world, lidar, params, log, tracker=None):
        params = load_params(
            params, overrides={"sim.lidar": lidar, "sim.lidar_beams": 1440, "sim.image_scale": 2} | MOUNTING
        )
        self.world = load_world(world, params.robot.radius)
        self.robot, self.log = Simulator(self.world, params), log
        self.robot.drive(0.0, 0.0, 0.1), self.robot.scan(), self.robot.image()  # compile
        self.command, self.driven_to = (0.0, 0.0), time.monotonic()
        self.lidar_works = self.lidar_worked = True
        self.node = node = rclpy.create_node("turtlebot3_node")
        self.scans = node.create_publisher(LaserScan, "scan", qos_profile_sensor_data)
        self.odometry = node.create_publisher(Odometry, "odom", 10)
        self.prefix = f"{node.get_namespace()}/".lstrip("/")  # its frames have it, and its tf topics do not
        self.fixed, links = (
            node.create_publisher(TFMessage, "/tf_static", qos.STATIC),
            body_links(params.robot),
        )
        for each in links.transforms:
            each.header.frame_id, each.child_frame_id = (
                self.prefix + each.header.frame_id,
                self.prefix + each.child_frame_id,
            )
        self.fixed.publish(links)
        self.tracker = tracker and node.create_publisher(PoseStamped, tracker, 10)
        node.create_subscription(Twist, "cmd_vel", self.on_command, 10)
        node.create_timer(params.sim.scan_period, self.send_scan)
        node.create_timer(0.05, self.send_odometry)
        if "camera" in params.representation.sensors:
            self.images = node.create_publisher(Image, "camera/image_raw", 1)
            node.create_timer(1 / 30, self.send_image)
        signal.signal(signal.SIGUSR1, lambda *_: setattr(self, "lidar_works", not self.lidar_works))

    def catch_up(self):
        now = time.monotonic()
        self.robot.drive(*self.command, now - self.driven_to)
        self.driven_to = now
        return time.time_ns()

    def note(self):
        pose = between(self.world.home, self.robot.pose)
        print(self.driven_to, *pose, *self.command, int(self.robot.crashed), file=self.log, flush=True)

    def on_command(self, message):
        self.catch_up()
        speed, turn_rate = np.trunc(np.array(command_in(message)) * 100) / 100  # as the OpenCR's driver does
        if (speed, turn_rate) != self.command:
            self.command = float(speed), float(turn_rate)
            self.note()

    def send_scan(self):
        stamp, works = self.catch_up(), self.lidar_works  # a signal may change it at any moment
        if works:
            self.scans.publish(scan_message(stamp, self.robot.scan()))
        elif self.lidar_worked:
            print("missed a scan at", self.driven_to, flush=True)
        self.lidar_worked = works

    def send_image(self):
        stamp = self.catch_up()
        self.images.publish(image_message(stamp, cv2.resize(self.robot.image(), (320, 240))))

    def send_odometry(self):
        message = odometry_message(self.catch_up(), self.robot.odom, self.robot.velocity)
        message.header.frame_id, message.child_frame_id = f"{self.prefix}odom", f"{self.prefix}base_footprint"
        self.odometry.publish(message)
        if self.tracker:
            self.tracker.publish(PoseStamped(pose=pose_message(compose(TRACKER_FRAME, self.robot.pose))))
        self.note()


if __name__ == "__main__":
    rclpy.init()
    world, lidar, params, path, *tracker = remove_ros_args()[1:]
    with open(path, "w") as file:  # noqa: PTH123
        rclpy.spin(StockRobot(world, lidar, params, file, *tracker).node)
