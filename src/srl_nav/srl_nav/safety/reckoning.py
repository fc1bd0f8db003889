"""Where the robot has been by the guard's commands alone, as if the wheels obeyed at once."""

from collections import deque

import numpy as np

from srl_nav.geometry.poses import arc, compose, wrap

_KEPT = 4.0  # s


class Reckoning:
    def __init__(self) -> None:
        self.pose = np.zeros(3)
        self._times: deque[float] = deque()
        self._poses: deque[np.ndarray] = deque()

    def move(self, speed: float, turn_rate: float, now: float) -> None:
        """The robot has had this command since the last call."""
        if self._times and (speed or turn_rate):
            elapsed = now - self._times[-1]
            self.pose = compose(self.pose, arc(speed * elapsed, turn_rate * elapsed))
        self._times.append(now)
        self._poses.append(self.pose)
        while self._times[0] < now - _KEPT and len(self._times) > 2:
            self._times.popleft(), self._poses.popleft()

    def at(self, times: np.ndarray) -> np.ndarray:
        (x, y, yaw), known = np.array(self._poses).T, np.array(self._times)
        yaw = yaw[0] + np.append(0.0, np.cumsum(wrap(np.diff(yaw))))
        return np.column_stack([np.interp(times, known, values) for values in (x, y, yaw)])
