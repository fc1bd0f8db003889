"""Owns `cmd_vel`. The motors keep their last command for ever, so silence has to become a stop."""

import os
import time

from geometry_msgs.msg import Twist, TwistStamped
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Bool
from std_srvs.srv import SetBool

from srl_nav.safety.guard import STOP, Command, CommandGuard
from srl_nav.sensing.ros_fields import raw_scan, stamp_of
from srl_nav.sensing.synchroniser import SECOND
from srl_nav.storage.atomic import require_writable
from srl_nav.storage.keys import ros_home
from srl_nav_nodes.common import qos
from srl_nav_nodes.common.frames import Mounting
from srl_nav_nodes.common.lifecycle import Job, SrlNode, run_node
from srl_nav_nodes.common.messages import command_in, header, motor_type, twist
from srl_nav_nodes.common.parameters import Settings
from srl_nav_nodes.robot.watchdog import STOP_REPEATED_FOR, Watchdog

_TICK = 0.05
_REFUSAL_SHOWN = 1.0  # s
_OTHER_CLOCK = 1.0  # s; a scan that seems older was stamped on another clock


class Guard(Job):
    def __init__(self, node: SrlNode, settings: Settings) -> None:
        super().__init__(node, settings)
        self._guard = CommandGuard(self.params, watches=not settings.lockstep)
        self._sent, self._changed_at = STOP, 0.0
        self._scan_stamp, self._refusal, self._offered_at = 0, "", 0.0
        self._unsaved, self._scan_topic = "", node.resolve_topic_name("scan")
        self._echoed: tuple[int, Command] | None = None
        self._motors = node.publisher(motor_type(self.params), "cmd_vel", qos.NEWEST)
        self._executed = node.publisher(TwistStamped, "cmd_vel_executed", qos.RELIABLE)
        # In a file, so that neither a restart of the guard nor of the robot releases it.
        name = f"{os.environ.get('ROS_DOMAIN_ID', 0)}{node.get_namespace()}".replace("/", ".")
        self._latch = ros_home() / f"srl_nav_emergency_stop.{name}"
        require_writable(self._latch)
        self._guard.emergency = self._latch.exists()
        self._watchdog = Watchdog(self._motors.topic_name, self._motors.msg_type is TwistStamped)
        node.subscribe(TwistStamped, "cmd_vel_raw", self._on_command, qos.for_sensors(settings.lockstep))
        # One is deaf to some buttons, and the other may miss a press.
        for profile in (qos.RELIABLE, qos.BEST_EFFORT):
            node.subscribe(Bool, "emergency_stop", self._on_emergency, profile, always=True)
        node.serve(SetBool, "set_emergency_stop", self._serve_emergency)
        if not settings.lockstep:
            self._mounting = Mounting(node, self.params.robot)
            node.subscribe(LaserScan, "scan", self._on_scan, qos.BEST_EFFORT)
            node.subscribe(Twist, "cmd_vel_joy", self._on_joystick, qos.BEST_EFFORT)
        self._tick = node.every(0.1 if settings.lockstep else _TICK, self._update)

    def start(self) -> None:
        self._guard.forget()
        self._send(STOP)
        self._changed_at = time.monotonic()

    def stop(self) -> None:
        self.start()
        time.sleep(0.05)  # let it leave before the process does

    def close(self) -> None:
        self._watchdog.close()

    def _on_scan(self, scan: LaserScan) -> None:
        self._guard.mount(self._mounting.robot(scan.header.frame_id))
        self._scan_stamp = stamp_of(scan)
        age = (self.node.get_clock().now().nanoseconds - self._scan_stamp) / SECOND
        self._guard.see(
            raw_scan(scan), self._scan_stamp / SECOND, time.monotonic(), age * (age < _OTHER_CLOCK)
        )
        self._update()

    def _on_command(self, message: TwistStamped) -> None:
        stamp = stamp_of(message)
        command, self._offered_at = command_in(message.twist), time.monotonic()
        self._refusal = self._guard.offer(*command, stamp / SECOND, self._offered_at)
        # A repeat only keeps the command alive. The next tick checks it, which spares the robot's processor.
        if self.settings.lockstep or (stamp, command) != self._echoed:
            self._update(stamp)

    def _on_joystick(self, message: Twist) -> None:
        self._offered_at = time.monotonic()
        self._refusal = self._guard.offer_from_joystick(*command_in(message), self._offered_at)
        self._update()

    def _on_emergency(self, message: Bool) -> None:
        if message.data:  # a button that is let go must not release it
            self._set_emergency(True)

    def _serve_emergency(self, request: SetBool.Request, response: SetBool.Response) -> SetBool.Response:
        self._set_emergency(request.data)
        response.success = not self._unsaved
        response.message = self._unsaved or ("latched" if request.data else "released")
        return response

    def _set_emergency(self, latched: bool) -> None:
        self._guard.emergency = latched
        self._guard.forget()
        if self.node.active:
            self._update()
        self._save_latch()

    def _save_latch(self) -> None:
        try:
            self._latch.touch() if self._guard.emergency else self._latch.unlink(missing_ok=True)
            self._unsaved = ""
        except OSError as error:
            self._unsaved = f"{self._latch}: {error.strerror}; a restart would undo this change"

    def _update(self, answered_stamp: int | None = None) -> None:
        now = time.monotonic()
        self._tick.reset()  # it only bounds the time between two looks
        command, reason = self._guard.decide(now, self._fault())
        changed = command != self._sent
        if changed:
            self._changed_at = now
        if command != STOP or now - self._changed_at < STOP_REPEATED_FOR:
            self._send(command)
        if changed or answered_stamp is not None:
            self._echo(answered_stamp or self._scan_stamp, command)
        if self._unsaved:
            self._save_latch()
        self.node.report(
            self._unsaved or reason or (self._refusal if now - self._offered_at < _REFUSAL_SHOWN else "")
        )
        held = self._guard.emergency or self._guard.is_stuck or self._guard.joystick_has_priority(now)
        if held != self.node.status.held:
            self.node.status.held = held
            self.node.beat()

    def _fault(self) -> str:
        covered = self._watchdog.can_stop(self._motors.get_subscription_count()) or self.settings.lockstep
        if (
            self.node.count_publishers(self._scan_topic) > 1
        ):  # one that was killed lingers, under the same name
            names = sorted({each.node_name for each in self.node.get_publishers_info_by_topic("scan")})
            if len(names) > 1 and "simulator" in names:
                return f"a simulation shares its topics with a robot: {' and '.join(names)} both publish scan"
        return "" if covered else "the watchdog cannot reach the motors"

    def _send(self, command: Command) -> None:
        self._watchdog.feed(command != STOP)
        self._sent, message = command, twist(*command)
        if self._motors.msg_type is TwistStamped:
            message = TwistStamped(header=header(self.node.get_clock().now().nanoseconds), twist=message)
        self._motors.publish(message)

    def _echo(self, stamp: int, command: Command) -> None:
        # Lockstep repeats a command when its echo was missed. In real time a repeat would only load the link.
        if self.settings.lockstep or (stamp, command) != self._echoed:
            self._echoed = stamp, command
            self._executed.publish(TwistStamped(header=header(stamp), twist=twist(*command)))


def main() -> int:
    return run_node("guard", Guard)
