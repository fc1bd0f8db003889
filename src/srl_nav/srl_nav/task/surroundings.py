"""What the guard knows of the space around the robot: its last scans, moved by the commands since."""

from collections import deque

import numpy as np

from srl_nav.geometry import arc, to_frame
from srl_nav.params.schema import Params
from srl_nav.sensing.scan import RawScan, clean_ranges

_SCANS_KEPT = 3  # so that a gap in one scan hides nothing
_NEARBY = 0.6  # m beyond the robot's radius
_SWEEP_TIME = 0.2  # s; the oldest echo of a scan is this old when it arrives
_REACTION_TIME = 0.15  # s; to the guard's next look, and to brake
_ALONG = np.linspace(0.25, 1.0, 4)


class Surroundings:
    def __init__(self, params: Params) -> None:
        self._robot, self._keep = params.robot, params.robot.radius + params.guard.margin
        self._scans: deque[np.ndarray] = deque(maxlen=_SCANS_KEPT)  # points in the robot's frame
        self._unseen_travel = 0.0

    def see(self, scan: RawScan, speed: float) -> None:
        ranges = clean_ranges(scan)
        beams = np.flatnonzero(ranges < self._keep + _NEARBY)
        angles = scan.angle_min + scan.angle_increment * beams
        directions = np.stack([np.cos(angles), np.sin(angles)], axis=1)
        self._scans.append(ranges[beams, None] * directions + (self._robot.lidar_x, 0.0))
        self._unseen_travel = abs(speed) * _SWEEP_TIME

    def move(self, distance: float, turn: float) -> None:
        if distance or turn:
            motion = arc(distance, turn)
            self._scans = deque((to_frame(motion, points) for points in self._scans), _SCANS_KEPT)

    def allows(self, speed: float, turn_rate: float) -> bool:
        return not (self._closes_in(speed, turn_rate) or self._swings_into(speed, turn_rate))

    def _closes_in(self, speed: float, turn_rate: float) -> bool:
        """Whether the circle that the body sweeps comes too near something. Moving away is always allowed."""
        if not speed:
            return False
        points = np.concatenate(self._scans)
        times = _ALONG * (_REACTION_TIME + self._unseen_travel / max(abs(speed), 0.02))
        path = arc(speed * times, turn_rate * times)[:, None, :2]
        limit = np.minimum(self._keep, np.linalg.norm(points, axis=1) - 1e-9)
        return bool((np.linalg.norm(points - path, axis=-1) < limit).any())

    def _swings_into(self, speed: float, turn_rate: float) -> bool:
        """Whether the body itself would meet something that is already inside that circle."""
        points, robot = self._scans[-1], self._robot
        points = points[np.linalg.norm(points, axis=1) < robot.radius]
        if not (turn_rate and len(points)):
            return False
        times = np.append(0.0, _ALONG) * (_REACTION_TIME + _SWEEP_TIME)
        x, y = np.moveaxis(to_frame(arc(speed * times, turn_rate * times)[:, None], points), -1, 0)
        outside = np.max(
            [x - robot.body_front, -x - robot.body_back, np.abs(y) - robot.body_width / 2], axis=0
        )
        # One echo alone is range noise: anything this close is hit by several beams.
        return np.count_nonzero((outside[1:] < np.minimum(outside[0], 0.0)).any(axis=0)) > 1
