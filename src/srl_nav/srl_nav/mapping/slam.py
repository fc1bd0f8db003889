"""Turns a drive's drifting odometry into motion that holds over the whole drive."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from srl_nav.experience.drive import Drive
from srl_nav.geometry.poses import between
from srl_nav.mapping.joining import StartFinder
from srl_nav.mapping.occupancy import OccupancyGrid
from srl_nav.mapping.odometry import UNCALIBRATED, MatchedOdometry, fit_calibration

_CALIBRATION_ROWS = 500
_LOST_FIT = 0.4
_MISSES = 5


class Track(NamedTuple):
    rows: np.ndarray  # the rows of the drive that could be placed
    poses: np.ndarray  # of those rows, in the home frame
    stretch: np.ndarray  # equal for rows that unbroken odometry connects
    survey: OccupancyGrid
    calibration: np.ndarray
    fit: float  # the usual share of a scan's echoes that lay on what earlier scans had shown


def sharpen(
    drive: Drive,
    starts: Mapping[int, np.ndarray],
    lidar_x: float,
    progress: Callable[[float], None] = lambda share: None,
) -> Track:
    """Calibrate the wheels on the first minutes, then follow every stretch.

    `starts` holds the first pose of at least one stretch. The others are found by their views, or left out.
    """
    stretches = drive.stretches()
    first = max(starts, key=lambda number: len(stretches[number]))
    opening = _Follower(drive, lidar_x, UNCALIBRATED, lambda share: None)
    opening.follow(stretches[first][:_CALIBRATION_ROWS], starts[first])
    follower = _Follower(drive, lidar_x, opening.track().calibration, progress)
    for number, start in starts.items():
        follower.follow(stretches[number], start)
    follower.waiting += [rows for number, rows in enumerate(stretches) if number not in starts]
    follower.join_waiting()
    return follower.track()


class _Follower:
    def __init__(
        self, drive: Drive, lidar_x: float, calibration: np.ndarray, progress: Callable[[float], None]
    ) -> None:
        self._drive, self._calibration, self._progress = drive, calibration, progress
        self._survey = OccupancyGrid(lidar_x)
        self._poses, self._fit = np.zeros((len(drive.stretch), 3)), np.zeros(len(drive.stretch))
        self._placed = np.zeros(len(drive.stretch), bool)
        self._stretch = np.zeros(len(drive.stretch), int)
        self.waiting: list[np.ndarray] = []  # stretches whose start is unknown

    def follow(self, rows: np.ndarray, start: np.ndarray) -> None:
        """Place rows until the scans stop fitting, as they do when the robot is picked up and moved."""
        _, scans, odoms, _ = self._drive.observations
        odometry, misses = MatchedOdometry(start, odoms[rows[0]], self._calibration), 0
        self._stretch[rows] = rows[0]
        for index, row in enumerate(rows):
            pose = odometry.advance(odoms[row], scans[row], self._survey)
            misses = misses + 1 if odometry.fit < _LOST_FIT and index >= _MISSES else 0
            if misses == _MISSES:
                self.waiting.append(rows[index - misses + 1 :])
                return
            if not misses:
                self._poses[row], self._fit[row], self._placed[row] = pose, odometry.fit, True
                self._survey.add(pose, scans[row])
            if row % 200 == 0:
                self._progress(float(self._placed.mean()))

    def join_waiting(self) -> None:
        """Each stretch that joins shows more of the room, which may let another join."""
        seen, placed = self._drive.observations, 0
        while self.waiting and self._placed.sum() > placed:
            known = np.flatnonzero(self._placed)
            placed, known = len(known), known[:: 1 + len(known) // 5000]
            finder = StartFinder(seen.take(known), self._poses[known], self._survey, self._calibration)
            stretches, self.waiting = self.waiting, []
            for rows in stretches:
                if (start := finder.find(seen.take(rows))) is None:
                    self.waiting.append(rows)
                else:
                    self.follow(rows, start)

    def track(self) -> Track:
        odoms, poses, rows = self._drive.observations.odom, self._poses, np.flatnonzero(self._placed)
        steps = self._drive.steps()
        steps = steps[self._placed[steps] & self._placed[steps + 1] & (np.diff(self._stretch)[steps] == 0)]
        calibration = fit_calibration(
            between(odoms[steps], odoms[steps + 1]), between(poses[steps], poses[steps + 1])
        )
        return Track(
            rows,
            poses[rows],
            self._stretch[rows],
            self._survey,
            calibration,
            float(np.median(self._fit[rows])),
        )
