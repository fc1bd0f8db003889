"""A simulator behind a TurtleBot3's own topics. Like the robot, it keeps its last command."""

import math
import time

import numpy as np
from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import Odometry
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Image, LaserScan
from srl_nav_interfaces.msg import GroundTruth
from srl_nav_interfaces.srv import Reset
from tf2_msgs.msg import TFMessage

from srl_nav.errors import InputError
from srl_nav.geometry.poses import between, to_frame
from srl_nav.safety.guard import STOP
from srl_nav.sensing.ros_fields import nanoseconds, stamp_of
from srl_nav.sensing.synchroniser import SECOND
from srl_nav.sim.gazebo.robot import GazeboRobot
from srl_nav.sim.gazebo.sdf import iterations_per_frame
from srl_nav.sim.robot import SimulatedRobot
from srl_nav.sim.simulator import Simulator
from srl_nav.sim.world import load_world
from srl_nav_nodes.common import qos
from srl_nav_nodes.common.frames import Broadcaster, body_links, home_link, link
from srl_nav_nodes.common.lifecycle import Job, SrlNode, run_node
from srl_nav_nodes.common.messages import (
    BASE_FRAME,
    HOME_FRAME,
    ODOM_FRAME,
    command_in,
    header,
    image_message,
    motor_type,
    odometry_message,
    pose_message,
    scan_message,
    time_message,
)
from srl_nav_nodes.common.parameters import Settings
from srl_nav_nodes.simulation.gazebo_bridge import GazeboBridge

_REPEAT_AFTER = 0.2  # s
_LONGEST_ADVANCE = 0.1


class SimulatorJob(Job):
    def __init__(self, node: SrlNode, settings: Settings) -> None:
        super().__init__(node, settings)
        if self.params.task.action_mode == "setpoint" and not settings.lockstep:
            raise InputError("task.action_mode: setpoint actions need graph.clock=lockstep")
        self._world = load_world(settings.world, self.params.robot.radius)
        self._robot: SimulatedRobot
        self._stepped = settings.lockstep and not settings.navigates
        if settings.simulator == "gazebo":
            link = GazeboBridge(node.get_namespace(), iterations_per_frame(self.params, self._stepped))
            self._robot = GazeboRobot(self._world, self.params, link, self._stepped)
        else:
            self._robot = Simulator(self._world, self.params, randomise=settings.training)
        self._robot.reset(self._world.home, np.random.default_rng(0))
        self._robot.drive(*STOP, _LONGEST_ADVANCE)  # compile before the clock runs
        self._command, self._stamp = STOP, SECOND
        self._sensed_at = 0.0
        self._frames, self._body = Broadcaster(node), node.publisher(TFMessage, "tf_static", qos.STATIC)
        topics = (
            (LaserScan, "scan"),
            (Image, "camera/image_raw"),
            (Odometry, "odom"),
            (GroundTruth, "ground_truth"),
        )
        self._publishers = [node.publisher(kind, topic, qos.RELIABLE) for kind, topic in topics]
        self._clock = node.publisher(Clock, "/clock", qos.RELIABLE)
        self._sense()
        node.serve(Reset, "reset", self._reset)
        if settings.lockstep:
            node.subscribe(TwistStamped, "cmd_vel_executed", self._on_step_command, qos.RELIABLE)
            node.every(_REPEAT_AFTER, self._repeat_if_stalled)
        else:
            node.subscribe(motor_type(self.params), "cmd_vel", self._on_command, qos.NEWEST)
            node.every(self.params.sim.scan_period, self._on_sensor_tick)

    def start(self) -> None:
        self._body.publish(body_links(self.params.robot))
        if not self.settings.lockstep:
            self._command, self._stamp = STOP, time.time_ns()

    def close(self) -> None:
        self._robot.close()

    def _reset(self, request: Reset.Request, response: Reset.Response) -> Reset.Response:
        task, world, rng = self.params.task, self._world, np.random.default_rng(request.seed)
        try:
            if not self.node.active:
                raise InputError("the simulator is not active")
            start, end = (world.home, world.home[:2]) if request.roam else (task.start, task.goal)
            pose, goal = world.place(rng, start, end, for_trip=self.settings.navigates)
        except InputError as error:
            response.message = str(error)
            return response
        self._robot.reset(pose, rng)
        later = max(self._stamp, nanoseconds(request.not_before)) + SECOND
        self._command, self._stamp = STOP, later if self.settings.lockstep else time.time_ns()
        self._sense()
        response.success, response.stamp = True, time_message(self._stamp)
        response.goal, response.room_diagonal = to_frame(world.frame(self.params), goal), world.diagonal
        if self.settings.navigates:
            response.shortest_path = world.free_space.shortest_path(pose, goal)
        return response

    def _on_step_command(self, message: TwistStamped) -> None:
        if stamp_of(message) == self._stamp:
            command, duration = command_in(message.twist), self.params.sim.scan_period
            if self._stepped:
                duration = self._robot.execute(*command)
            else:
                self._robot.drive(*command, duration)
            self._stamp += round(duration * SECOND)
            self._sense()

    def _repeat_if_stalled(self) -> None:
        if time.monotonic() - self._sensed_at > _REPEAT_AFTER:
            self._publish()

    def _on_command(self, message: Twist | TwistStamped) -> None:
        self._catch_up()
        command = command_in(message.twist if isinstance(message, TwistStamped) else message)
        self._command = command if math.isfinite(sum(command)) else STOP

    def _on_sensor_tick(self) -> None:
        self._catch_up()
        self._sense()

    def _catch_up(self) -> None:
        now = time.time_ns()
        elapsed, self._stamp = max(now - self._stamp, 0) / SECOND, now
        pieces = math.ceil(elapsed / _LONGEST_ADVANCE)
        for _ in range(pieces):
            self._robot.drive(*self._command, elapsed / pieces)

    def _sense(self) -> None:
        robot, stamp = self._robot, self._stamp
        image, scan = image_message(stamp, robot.image()), scan_message(stamp, robot.scan())
        odometry = odometry_message(stamp, robot.odom, robot.velocity)
        self._pose = between(self._world.frame(self.params), robot.pose)
        truth = GroundTruth(
            header=header(stamp, HOME_FRAME), pose=pose_message(self._pose), crashed=robot.crashed
        )
        self._messages = scan, image, odometry, truth
        self._sensed_at = time.monotonic()
        self._publish()

    def _publish(self) -> None:
        for publisher, message in zip(self._publishers, self._messages, strict=True):
            publisher.publish(message)
        self._clock.publish(Clock(clock=time_message(self._stamp)))
        links = [link(self._stamp, ODOM_FRAME, BASE_FRAME, self._robot.odom)]
        if self.settings.training or not self.params.state_is_pose:  # else the learned pose gives this link
            links.append(home_link(self._stamp, ODOM_FRAME, self._pose, self._robot.odom))
        self._frames.publish(*links)


def main() -> int:
    return run_node("simulator", SimulatorJob)
