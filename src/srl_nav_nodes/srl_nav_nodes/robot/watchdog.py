"""The guard's second process, which stops the robot if the guard dies or freezes while it moves.

A restarted guard would be too late: Python takes longer to start than the robot may keep moving.
"""

import os
import select
import signal
import subprocess
import sys
import time
from contextlib import suppress

import rclpy
from geometry_msgs.msg import Twist, TwistStamped
from rclpy.signals import SignalHandlerOptions

from srl_nav.errors import SrlNavError
from srl_nav_nodes.common import qos

_MOVING, _STILL = b"m", b"s"
_SILENCE_LIMIT = 0.35  # s
# Seconds for which a stop is repeated. A subscriber misses some when it has only just been discovered,
# or when a killed process has left its shared memory locked, which lasts a second or two.
STOP_REPEATED_FOR = 3.0


class Watchdog:
    """The guard's end of the pipe."""

    def __init__(self, topic: str, kind: str) -> None:
        # Its own session keeps it alive when the guard's whole process group is killed.
        command = [sys.executable, "-m", __name__, topic, kind]
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, bufsize=0, start_new_session=True)
        assert self._process.stdin
        assert self._process.stdout
        self._pipe = self._process.stdin
        os.set_blocking(self._pipe.fileno(), False)
        with self._process.stdout as answer:
            if not answer.readline():
                raise SrlNavError("the guard's watchdog process did not start")

    def feed(self, moving: bool) -> None:
        try:
            self._pipe.write(_MOVING if moving else _STILL)
        except BrokenPipeError:
            if moving:  # this also keeps the command from the motors
                raise SrlNavError("the guard's watchdog process has died; restart the guard") from None

    def close(self) -> None:
        self._pipe.close()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(2)


def _watch(topic: str, kind: str) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):  # it ends when the guard does, and no sooner
        signal.signal(number, signal.SIG_IGN)
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    namespace = topic.rpartition("/")[0] or "/"
    node = rclpy.create_node("guard_watchdog", namespace=namespace, start_parameter_services=False)
    stop = TwistStamped() if kind == "twist_stamped" else Twist()
    motors = node.create_publisher(type(stop), topic, qos.NEWEST)
    print("ready", flush=True)
    moving, alive = False, True
    while alive:
        heard = os.read(0, 4096) if select.select([0], [], [], _SILENCE_LIMIT)[0] else None
        alive = heard != b""
        if heard:
            moving = heard.endswith(_MOVING)
        elif moving:
            motors.publish(stop)
    until = time.monotonic() + STOP_REPEATED_FOR
    while moving and time.monotonic() < until:
        time.sleep(0.05)
        motors.publish(stop)
    rclpy.shutdown()


if __name__ == "__main__":
    _watch(*sys.argv[1:])
