"""Episodes on a robot, for the recipes that need a true pose. An outside tracker gives it."""

import math
import time
from collections.abc import Callable

import numpy as np
from geometry_msgs.msg import PoseStamped, TwistStamped
from srl_nav_interfaces.msg import GroundTruth, Observation

from srl_nav.errors import InputError
from srl_nav.experience.open_step import OpenStep
from srl_nav.geometry.poses import between
from srl_nav.safety.guard import STOP
from srl_nav.sensing.ros_fields import planar_pose
from srl_nav.sensing.scan import scan_points
from srl_nav.task.homing import Homing
from srl_nav_nodes.common import qos
from srl_nav_nodes.common.lifecycle import SrlNode
from srl_nav_nodes.common.messages import header, pose_message, twist
from srl_nav_nodes.common.parameters import Settings
from srl_nav_nodes.common.peers import Peers
from srl_nav_nodes.supervisor.episodes import Episodes
from srl_nav_nodes.supervisor.mission import Moment, Phase
from srl_nav_nodes.supervisor.reports import Reports

_TRACKER_SILENCE = 0.5  # s
_CRASH_MARGIN = 0.05  # m; the guard allows no real crash, so coming this close counts as one
_NEAR_HOME = 0.15, 0.35  # m, rad
_HOMING_LIMIT = 120.0  # s


class TrackedEpisodes(Episodes):
    """Home is where the tracker sees the robot at the first start."""

    def __init__(
        self, node: SrlNode, settings: Settings, peers: Peers, reports: Reports, wake: Callable[[], None]
    ) -> None:
        super().__init__(node, settings, peers, reports, wake)
        self._tracked, self._tracked_at = (0.0, 0.0, 0.0), -math.inf
        self._home: tuple[float, float, float] | None = None
        self._placed_by = 0  # the last stamp before it was at home
        self._passed: list[tuple[float, float, float]] = []
        self._homing: Homing | None = None
        self._homing_ends = 0.0
        self._truths = node.publisher(GroundTruth, "ground_truth", qos.RELIABLE)
        self._commands = node.publisher(TwistStamped, "cmd_vel_raw", qos.RELIABLE)
        node.subscribe(PoseStamped, "tracker_pose", self._on_tracker, qos.BEST_EFFORT)
        node.get_logger().info("waiting for a call to start, with the robot at home")

    def publish_truth(self, observation: Observation) -> None:
        """The tracker has a clock of its own, so an observation gets the pose at which it arrives."""
        if time.monotonic() - self._tracked_at < _TRACKER_SILENCE:
            ranges = np.linalg.norm(scan_points(observation.scan, self.params.robot.lidar), axis=1)
            crashed = bool((ranges < self.params.robot.radius + _CRASH_MARGIN).any())
            self._truths.publish(
                GroundTruth(header=observation.header, pose=pose_message(self._pose()), crashed=crashed)
            )

    def start(self, newest: Moment) -> None:
        if self.phase is not Phase.WAITING:
            return
        self._home = self._home or self._tracked
        x, y, yaw = self._pose()
        if math.hypot(x, y) > _NEAR_HOME[0] or abs(yaw) > _NEAR_HOME[1]:
            raise InputError(
                f"put the robot at home first; it is at ({x:.2f}, {y:.2f}), turned by {yaw:.2f} rad"
            )
        if not self._may_begin(self.peers["policy"].models[-1] if self.peers["policy"].models else ""):
            raise InputError("the nodes are not ready")
        self.phase, self._placed_by = Phase.PLACING, newest.stamp

    def cancel(self, reason: str) -> None:
        if self.phase is Phase.HOMING:
            self._commands.publish(TwistStamped(twist=twist(*STOP)))
        if self.phase is not Phase.WAITING:
            self.node.get_logger().warning(f"paused: {reason}; put the robot at home and call start")
        super().cancel(reason)
        self.phase = Phase.WAITING

    def close_step(self, step: OpenStep, start: Moment, end: Moment) -> None:
        self._passed.append(self._pose())
        super().close_step(step, start, end)
        if self.phase is Phase.RUNNING:
            return
        if self.params.graph.reset == "drive":
            self.phase = Phase.HOMING
            self._homing, self._homing_ends = Homing(self._passed), time.monotonic() + _HOMING_LIMIT
        else:
            self.node.get_logger().info("put the robot at home and call start")

    def _prepare(self, newest: Moment | None) -> None:
        if self.phase is Phase.HOMING and self._homing and newest:
            self._drive_home(self._homing, newest)
        # The moment at which home was fixed still has its pose in the old frame, so a later one begins.
        elif self.phase is Phase.PLACING and newest and newest.stamp > self._placed_by:
            self._passed, goal = [], np.array(self.params.graph.goal)
            self._open(newest.stamp, goal, 3 * max(float(np.linalg.norm(goal)), 1.0))

    def _drive_home(self, homing: Homing, newest: Moment) -> None:
        if time.monotonic() > self._homing_ends:
            self.cancel(f"it did not get home in {_HOMING_LIMIT:.0f} s")
            return
        command = homing.command(self._pose())
        self._commands.publish(TwistStamped(header=header(newest.stamp), twist=twist(*command or STOP)))
        if command is None:
            self.phase, self._placed_by = Phase.PLACING, newest.stamp

    def _pose(self) -> tuple[float, float, float]:
        return tuple(between(self._home or self._tracked, self._tracked).tolist())

    def _on_tracker(self, message: PoseStamped) -> None:
        if np.isfinite(pose := planar_pose(message.pose)).all():
            self._tracked, self._tracked_at = pose, time.monotonic()
