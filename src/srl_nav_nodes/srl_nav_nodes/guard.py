"""Owns `cmd_vel`. The motors keep their last command for ever, so silence has to become a stop."""

import time

from geometry_msgs.msg import Twist, TwistStamped

from srl_nav.sensing.ros_fields import stamp_of
from srl_nav.sensing.synchroniser import SECOND
from srl_nav.task.safety import STOP, CommandGuard
from srl_nav_nodes import qos
from srl_nav_nodes.lifecycle import Job, SrlNode, run_node
from srl_nav_nodes.messages import command_in, header, twist
from srl_nav_nodes.parameters import Settings
from srl_nav_nodes.standby import Standby

_TICK = 0.04
_STOP_REPEATS = 12  # ticks; a subscriber that has only just been discovered would miss a single stop


class Guard(Job):
    def __init__(self, node: SrlNode, settings: Settings) -> None:
        super().__init__(node, settings)
        self._guard = CommandGuard(self.params)
        self._stops_left = 0
        self._motors = node.publisher(Twist, "cmd_vel", qos.NEWEST)
        self._executed = node.publisher(TwistStamped, "cmd_vel_executed", qos.RELIABLE)
        self._standby = Standby(self._motors.topic_name)
        node.subscribe(TwistStamped, "cmd_vel_raw", self._on_command, qos.RELIABLE)
        node.every(_TICK, self._tick)

    def start(self) -> None:
        self._halt()

    def stop(self) -> None:
        self._halt()
        time.sleep(0.05)  # let it leave before the process does

    def close(self) -> None:
        self._standby.close()

    def _on_command(self, message: TwistStamped) -> None:
        stamp = stamp_of(message)
        # In lockstep time stands still, and the simulator itself ignores any stamp but its own.
        age = 0.0 if self.settings.lockstep else (self._now() - stamp) / SECOND
        before = self._guard.command
        refusal = self._guard.offer(*command_in(message.twist), age, time.monotonic())
        self.node.report(refusal)
        if refusal and self._guard.command == before:
            return
        self._send(stamp or self._now())

    def _tick(self) -> None:
        if self._guard.expire(time.monotonic()):
            self._halt()
        elif self._stops_left and self._guard.command == STOP:
            self._stops_left -= 1
            self._motors.publish(Twist())
        self._standby.feed(self._guard.command != STOP)

    def _halt(self) -> None:
        self._guard.command, self._stops_left = STOP, _STOP_REPEATS
        self._send(self._now())

    def _send(self, stamp: int) -> None:
        command = twist(*self._guard.command)
        self._standby.feed(self._guard.command != STOP)
        self._motors.publish(command)
        self._executed.publish(TwistStamped(header=header(stamp), twist=command))

    def _now(self) -> int:
        return 0 if self.settings.lockstep else self.node.get_clock().now().nanoseconds


def main() -> int:
    return run_node("guard", Guard)
