"""What a node knows of the others from their heartbeats."""

import math
import time
from collections.abc import Callable

from lifecycle_msgs.msg import State
from srl_nav_interfaces.msg import Heartbeat

# The learner's longest computations hold Python's lock, and with it the heartbeat.
_SILENCE_LIMITS = {"learner": 5.0}
_SILENCE_LIMIT = 1.0
_QUICKEST_RESTART = 0.45  # s


class Peers:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._last: dict[str, tuple[float, Heartbeat]] = {}
        self._rival = -math.inf, ""

    def hear(self, beat: Heartbeat) -> None:
        if beat.instance != self[beat.node].instance and self.silence(beat.node) < _QUICKEST_RESTART:
            self._rival = self._clock(), beat.node
        self._last[beat.node] = self._clock(), beat

    def __getitem__(self, name: str) -> Heartbeat:
        """The last heartbeat, or an empty one."""
        return self._last[name][1] if name in self._last else _UNHEARD

    def silence(self, name: str) -> float:
        return self._clock() - self._last[name][0] if name in self._last else math.inf

    def is_alive(self, name: str) -> bool:
        return self.silence(name) < _SILENCE_LIMITS.get(name, _SILENCE_LIMIT)

    def is_active(self, name: str) -> bool:
        return self.is_alive(name) and self[name].state == State.PRIMARY_STATE_ACTIVE

    @property
    def rival(self) -> str:
        """A name under which two nodes are alive, if there is one."""
        return self._rival[1] if self._clock() - self._rival[0] < _SILENCE_LIMIT else ""

    def was_heard(self, name: str) -> bool:
        return name in self._last


_UNHEARD = Heartbeat()
