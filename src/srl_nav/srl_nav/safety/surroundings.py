"""What the guard knows of the space around the robot: its last scans, and its commands since."""

from collections import deque

import numpy as np

from srl_nav.geometry.poses import arc, compose, from_frame, to_frame
from srl_nav.params.schema import Params
from srl_nav.sensing.scan import RawScan, clean_ranges

_SCANS_KEPT = 3  # so that a gap in one scan hides nothing
_NEARBY = 0.35  # m beyond the robot's radius
_BODY_MARGIN = 0.02  # m
_SWEEP_TIME = 0.2  # s; the oldest echo of a scan is this old when it arrives
_LOOK_AHEAD = np.linspace(0.0, 0.15, 4)  # s; to the guard's next look, and to brake


class Surroundings:
    """Poses and points are in a frame that follows from the commands alone, which holds for a second."""

    def __init__(self, params: Params) -> None:
        self._robot, self._keep = params.robot, params.robot.radius + params.guard.margin
        self._poses: deque[tuple[float, np.ndarray]] = deque([(0.0, np.zeros(3))])  # over the last sweep
        self._scans: deque[np.ndarray] = deque(maxlen=_SCANS_KEPT)

    def move(self, speed: float, turn_rate: float, now: float) -> None:
        """The robot has had this command since the last call."""
        then, pose = self._poses[-1]
        if speed or turn_rate:
            pose = compose(pose, arc(speed * (now - then), turn_rate * (now - then)))
        self._poses.append((now, pose))
        while len(self._poses) > 2 and self._poses[1][0] <= now - _SWEEP_TIME:
            self._poses.popleft()

    def see(self, scan: RawScan) -> None:
        """Each echo is placed twice: as if from the start of the sweep, and as if from its end."""
        ranges = clean_ranges(scan)
        beams = np.flatnonzero(ranges < self._keep + _NEARBY)
        angles = scan.angle_min + scan.angle_increment * beams
        points = ranges[beams, None] * np.stack([np.cos(angles), np.sin(angles)], axis=1)
        ends = np.array([self._poses[0][1], self._poses[-1][1]])
        self._scans.append(from_frame(ends[:, None], points + np.array([self._robot.lidar_x, 0.0])))

    def allows(self, speed: float, turn_rate: float) -> bool:
        if not any(points.size for points in self._scans):
            return True
        path = compose(self._poses[-1][1], arc(speed * _LOOK_AHEAD, turn_rate * _LOOK_AHEAD))
        return not ((speed and self._closes_in(path)) or (turn_rate and self._swings_into(path)))

    def _closes_in(self, path: np.ndarray) -> bool:
        """Whether the circle that the body sweeps comes too near something. Moving away is always allowed."""
        x, y = np.concatenate(self._scans, axis=1).reshape(-1, 2).T
        squares = (x - path[:, :1]) ** 2 + (y - path[:, 1:2]) ** 2
        return bool((squares[1:] < np.minimum(self._keep**2, squares[0] - 1e-12)).any())

    def _swings_into(self, path: np.ndarray) -> bool:
        """Whether the body itself would meet something that is already inside that circle."""
        robot = self._robot
        for points in self._scans[-1]:
            points = points[np.hypot(*(points - path[0, :2]).T) < robot.radius]
            if len(points) < 2:
                continue
            x, y = np.moveaxis(to_frame(path[:, None], points), -1, 0)
            outside = np.max(
                [x - robot.body_front, -x - robot.body_back, np.abs(y) - robot.body_width / 2], axis=0
            )
            # One echo alone is range noise: anything this close is hit by several beams.
            if np.count_nonzero((outside[1:] < np.minimum(outside[0] - 1e-9, _BODY_MARGIN)).any(axis=0)) > 1:
                return True
        return False
