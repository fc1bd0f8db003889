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
from srl_nav_nodes.common.executor import LEAVE_LIMIT

_MOVING, _STILL = b"m", b"s"
_FEED_EVERY, _SILENCE_LIMIT = 0.09, 0.35  # s
_START_LIMIT = 60.0  # s
# Seconds for which a stop is repeated. A subscriber misses some when it has only just been discovered,
# or when a killed process has left its shared memory locked, which lasts a second or two.
STOP_REPEATED_FOR = 3.0


class Watchdog:
    """The guard's end of the pipes. A process that has died is replaced."""

    def __init__(self, topic: str, stamped: bool) -> None:
        self._command = [sys.executable, "-m", __name__, topic, "twist_stamped" if stamped else "twist"]
        self._reached, self._armed = 0, False
        self._fed = False, 0.0  # what it was last told, and when
        self._start()
        if not select.select([self._answers], [], [], _START_LIMIT)[0] or self._answers.read(1) == b"":
            raise SrlNavError("the guard's watchdog process did not start")

    def can_stop(self, listeners: int) -> bool:
        """Whether it reaches the motors, given how many listen to the guard."""
        counts = self._answers.read(4096)
        if counts == b"":
            self.close()
            self._start()
            self._reached = 0
        elif counts:
            self._reached = counts[-1]
        # Once it is so, a newcomer such as `ros2 topic echo` is no reason to stop.
        self._armed = self._reached > 0 and (self._armed or self._reached >= listeners)
        return self._armed

    def feed(self, moving: bool) -> None:
        if moving == self._fed[0] and time.monotonic() - self._fed[1] < _FEED_EVERY:
            return
        self._fed = moving, time.monotonic()
        with suppress(BrokenPipeError):  # `can_stop` finds that out
            self._pipe.write(_MOVING if moving else _STILL)

    def close(self) -> None:
        self._pipe.close()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(2)
        self._answers.close()

    def _start(self) -> None:
        # Its own session keeps it alive when the guard's whole process group is killed.
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(
            self._command, stdin=pipe, stdout=pipe, bufsize=0, start_new_session=True
        )
        assert self._process.stdin
        assert self._process.stdout
        self._fed = False, 0.0
        self._pipe, self._answers = self._process.stdin, self._process.stdout
        for end in (self._pipe, self._answers):
            os.set_blocking(end.fileno(), False)


def _watch(topic: str, kind: str) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):  # it ends when the guard does, and no sooner
        signal.signal(number, signal.SIG_IGN)
    answers = os.dup(1)
    os.dup2(2, 1)  # whatever DDS prints must not pass for an answer
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    namespace = topic.rpartition("/")[0] or "/"
    node = rclpy.create_node("guard_watchdog", namespace=namespace, start_parameter_services=False)
    stop = TwistStamped() if kind == "twist_stamped" else Twist()
    motors = node.create_publisher(type(stop), topic, qos.NEWEST)
    os.write(answers, b"\0")
    moving, alive, told = False, True, 0
    while alive:
        if (reached := min(motors.get_subscription_count(), 255)) != told:
            told = reached
            with suppress(BrokenPipeError):
                os.write(answers, bytes([reached]))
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
    signal.alarm(LEAVE_LIMIT)
    rclpy.shutdown()


if __name__ == "__main__":
    _watch(*sys.argv[1:])
