"""Finds the camera's pitch and height: where the lidar has a surface, the view has an edge at its foot."""

from collections.abc import Iterable

import numpy as np
from numba import njit

from srl_nav.floor.inputs import COLUMNS, Lens, Mount, lidar_nearness
from srl_nav.geometry.poses import between, compose
from srl_nav.params.schema import RobotParams
from srl_nav.sensing.observation import Observation

_PITCHES, _HEIGHTS = np.linspace(-0.16, 0.16, 107), 1.02 ** np.arange(-15, 16)  # rad; of robot.camera_z
_FADING = 0.995  # of the votes at each view, so that it follows a camera that has been knocked
_FOUND, _ASSUMED = 3.0, 0.2  # what a mounting is worth at the start, in views


class Calibration:
    def __init__(self, robot: RobotParams, known: Mount | None = None) -> None:
        self.mount, self._heights = known or Mount(0.0, robot.camera_z), robot.camera_z * _HEIGHTS
        self._horizons = np.array([Lens.of(robot, Mount(pitch, 1.0)).horizon for pitch in _PITCHES])
        self._spreads = Lens.of(robot, Mount(0.0, 1.0)).spread * self._heights
        tilt, rise = _PITCHES[:, None] - self.mount.pitch, np.log(self._heights / self.mount.height)
        near = np.exp(-np.square(tilt / 0.01) - np.square(rise / 0.05))
        self._prior, self._votes = (_FOUND if known else _ASSUMED) * near - 8 * rise**2, np.zeros_like(near)

    def see(self, view: np.ndarray, nearness: np.ndarray) -> None:
        self._votes *= _FADING
        _vote(self._votes, view, nearness, self._horizons, self._spreads)
        pitch, height = divmod(int((self._votes + self._prior).argmax()), len(self._heights))
        self.mount = Mount(float(_PITCHES[pitch]), float(self._heights[height]))


def calibrate(observations: Iterable[Observation], robot: RobotParams) -> Mount | None:
    """None if the drive has no floor views."""
    calibration, mount = Calibration(robot), None
    for seen in observations:
        if seen.floor and seen.rays is not None:
            camera = compose(between(seen.odom, seen.floor.odom), robot.camera)
            calibration.see(seen.floor.pixels, lidar_nearness(seen.rays, robot, camera))
            mount = calibration.mount
    return mount


@njit(cache=True, fastmath=True)
def _vote(
    votes: np.ndarray, view: np.ndarray, nearness: np.ndarray, horizons: np.ndarray, spreads: np.ndarray
) -> None:
    """A view has at most one vote for each mounting."""
    edges = np.zeros(len(view) + 1)
    for column in range(2, COLUMNS - 2, 4):
        near = nearness[column]
        if near < 0.3 or abs(nearness[column + 2] - nearness[column - 2]) > 0.25 * near:
            continue
        for row in range(1, len(view)):
            change = level = 30.0
            for channel in range(3):
                above, below = float(view[row - 1, column, channel]), float(view[row, column, channel])
                change, level = change + abs(above - below), level + above + below
            edges[row] = (change - 30.0) / level
        edges /= (edges.max() + 0.03) * COLUMNS / 4
        for height in range(len(spreads)):
            for pitch in range(len(horizons)):
                foot = horizons[pitch] + spreads[height] * near
                if 0 <= foot < len(view):
                    row = int(foot)
                    votes[pitch, height] += edges[row] + (foot - row) * (edges[row + 1] - edges[row])
