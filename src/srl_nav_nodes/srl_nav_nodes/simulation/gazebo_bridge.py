"""Steps a paused Gazebo through `ros_gz_bridge`, whose topics and services all lie under `gazebo/`."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import rclpy
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from rclpy.executors import SingleThreadedExecutor
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Image, LaserScan

from srl_nav.errors import SimulatorError
from srl_nav.sensing.ros_fields import nanoseconds, planar_pose, raw_scan, rgb_of, stamp_of
from srl_nav.sensing.scan import RawScan
from srl_nav.sensing.synchroniser import SECOND
from srl_nav.sim.gazebo.process import STEP_LIMIT
from srl_nav.sim.gazebo.robot import Pose
from srl_nav.sim.gazebo.sdf import PHYSICS_STEP, ROBOT_NAME, WORLD_NAME
from srl_nav_nodes.common import qos
from srl_nav_nodes.common.messages import pose_message, twist

SENSOR_TOPICS = {"scan": LaserScan, "image": Image, "odom": Odometry, "true_pose": Odometry}
# Gazebo's name for each, then ours and its type. The bridge takes services as arguments, not from its file.
SERVICES = {
    f"/world/{WORLD_NAME}/control": ("gazebo/control", "ros_gz_interfaces/srv/ControlWorld"),
    f"/world/{WORLD_NAME}/set_pose": ("gazebo/set_pose", "ros_gz_interfaces/srv/SetEntityPose"),
}
_ITERATION = round(PHYSICS_STEP * SECOND)
_START_LIMIT = 90.0  # s
_COMMAND_HEAD_START = 0.003  # s; nothing confirms a command, and it travels apart from the request to step


class GazeboBridge:
    """It has a node and an executor of its own, so that it can wait inside the simulator's callbacks."""

    def __init__(self, namespace: str, iterations_per_frame: int) -> None:
        try:
            from ros_gz_interfaces.srv import ControlWorld, SetEntityPose
        except ImportError:
            raise SimulatorError("simulator:=gazebo needs ros_gz_bridge 0.244.17 or later") from None
        self._node = rclpy.create_node(
            "gazebo_link", namespace=namespace, use_global_arguments=False, start_parameter_services=False
        )
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(self._node)
        self._newest: dict[str, Any] = {}
        for name, kind in SENSOR_TOPICS.items():
            self._node.create_subscription(kind, f"gazebo/{name}", partial(self._keep, name), qos.NEWEST)
        self._commands = self._node.create_publisher(Twist, "gazebo/cmd_vel", qos.NEWEST)
        self._control: Any = self._node.create_client(ControlWorld, "gazebo/control")
        self._set_pose: Any = self._node.create_client(SetEntityPose, "gazebo/set_pose")
        try:
            self._connect(iterations_per_frame)
        except SimulatorError:
            self.close()
            raise

    def advance(self, speed: float, turn_rate: float, iterations: int) -> tuple[Pose, Pose]:
        self._step(speed, turn_rate, iterations)
        self._require("true_pose", "odom")
        return planar_pose(self._newest["true_pose"].pose.pose), planar_pose(self._newest["odom"].pose.pose)

    def teleport(self, pose: Sequence[float]) -> None:
        request = self._set_pose.srv_type.Request(pose=pose_message(pose))
        request.entity.name, request.entity.type = ROBOT_NAME, request.entity.MODEL
        self._call(self._set_pose, request)

    def frame(self) -> tuple[RawScan, np.ndarray]:
        self._require("scan", "image")
        return raw_scan(self._newest["scan"]), rgb_of(self._newest["image"])

    def close(self) -> None:
        self._executor.shutdown()
        self._node.destroy_node()

    def _connect(self, period: int) -> None:
        """Step to a sensor frame, and on until every topic has come through: early ones are lost."""
        clock = self._node.create_subscription(
            Clock, "gazebo/clock", partial(self._keep, "clock"), qos.NEWEST
        )
        deadline = time.monotonic() + _START_LIMIT

        def is_up() -> bool:
            services = self._control.service_is_ready() and self._set_pose.service_is_ready()
            return services and "clock" in self._newest and self._commands.get_subscription_count() > 0

        if not self._wait(is_up, _START_LIMIT):
            raise SimulatorError(f"Gazebo and ros_gz_bridge did not come up in {_START_LIMIT:.0f} s")
        self._node.destroy_subscription(clock)
        self._now = nanoseconds(self._newest["clock"].clock)
        self._step(0.0, 0.0, period - self._now // _ITERATION % period)
        while not self._wait(partial(self._have, *SENSOR_TOPICS), 3.0):
            if time.monotonic() > deadline:
                raise SimulatorError(
                    "Gazebo runs, but its sensors send nothing; it needs an X display to render"
                )
            self._step(0.0, 0.0, period)

    def _step(self, speed: float, turn_rate: float, iterations: int) -> None:
        self._commands.publish(twist(speed, turn_rate))
        time.sleep(_COMMAND_HEAD_START)
        request = self._control.srv_type.Request()
        request.world_control.pause, request.world_control.multi_step = True, iterations
        self._call(self._control, request)
        self._now += iterations * _ITERATION

    def _call(self, client: Any, request: Any) -> None:
        answer = client.call_async(request)
        if not (self._wait(answer.done, STEP_LIMIT) and answer.result().success):
            raise SimulatorError(f"Gazebo has hung or crashed: {client.srv_name} failed")

    def _require(self, *names: str) -> None:
        if not self._wait(partial(self._have, *names), STEP_LIMIT):
            raise SimulatorError(
                f"Gazebo has hung or crashed: no {' and '.join(names)} in {STEP_LIMIT:.0f} s"
            )

    def _have(self, *names: str) -> bool:
        return all(name in self._newest and stamp_of(self._newest[name]) >= self._now for name in names)

    def _wait(self, condition: Callable[[], bool], seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        while not condition() and time.monotonic() < deadline:
            self._executor.spin_once(timeout_sec=0.1)
        return condition()

    def _keep(self, name: str, message: Any) -> None:
        self._newest[name] = message
