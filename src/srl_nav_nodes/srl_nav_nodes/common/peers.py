"""What a node knows of the others from their heartbeats."""

import math
import time

from lifecycle_msgs.msg import State
from srl_nav_interfaces.msg import Heartbeat

# The learner's longest computations hold Python's lock, and with it the heartbeat.
_SILENCE_LIMITS = {"learner": 5.0}
_SILENCE_LIMIT = 1.0


class Peers:
    def __init__(self) -> None:
        self._last: dict[str, tuple[float, Heartbeat]] = {}

    def hear(self, beat: Heartbeat) -> None:
        self._last[beat.node] = time.monotonic(), beat

    def __getitem__(self, name: str) -> Heartbeat:
        """The last heartbeat, or an empty one."""
        return self._last[name][1] if name in self._last else _UNHEARD

    def silence(self, name: str) -> float:
        return time.monotonic() - self._last[name][0] if name in self._last else math.inf

    def is_alive(self, name: str) -> bool:
        return self.silence(name) < _SILENCE_LIMITS.get(name, _SILENCE_LIMIT)

    def is_active(self, name: str) -> bool:
        return self.is_alive(name) and self[name].state == State.PRIMARY_STATE_ACTIVE

    def was_heard(self, name: str) -> bool:
        return name in self._last


_UNHEARD = Heartbeat()
