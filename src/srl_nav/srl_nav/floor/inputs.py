"""What the floor network is shown: a view, where the lidar's surfaces stand in it, and how it has moved."""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from srl_nav.geometry.poses import to_frame
from srl_nav.params.schema import RobotParams
from srl_nav.sensing.image import FLOOR_CENTRE, FLOOR_SHAPE

# A view is levelled so that the floor at a depth lies `SPREAD / depth` rows below `HORIZON`, for any camera.
ROWS, COLUMNS, HORIZON, SPREAD = 48, FLOOR_SHAPE[1], 4, 11.3
CHANNELS = 27  # for a square of four pixels: their colours and their misfits; then three of its own


class Mount(NamedTuple):
    """The camera's."""

    pitch: float  # up, rad
    height: float  # m


class Lens(NamedTuple):
    """The floor at a depth lies `spread / depth` rows below the `horizon` of a floor view."""

    horizon: float
    spread: float
    focal: float  # in columns

    @classmethod
    def of(cls, robot: RobotParams, mount: Mount) -> "Lens":
        focal = COLUMNS / 2 / math.tan(robot.camera_fov / 2)
        return cls(FLOOR_CENTRE + 2 * focal * math.tan(mount.pitch), 2 * focal * mount.height, focal)


def slopes_of(robot: RobotParams, columns: int) -> np.ndarray:
    """How far each column's ray runs to the left for each metre ahead."""
    return (1 - (2 * np.arange(columns) + 1) / columns) * math.tan(robot.camera_fov / 2)


def lidar_nearness(rays: np.ndarray, robot: RobotParams, camera: np.ndarray) -> np.ndarray:
    """One over the depth of the lidar's surface in each column, from this pose; 0 where it has none."""
    points = to_frame(camera, rays)
    ahead = points[:, 0] > 0.05
    depths, slopes = points[ahead, 0], points[ahead, 1] / points[ahead, 0]
    order = np.argsort(slopes)
    if not len(order):
        return np.zeros(COLUMNS)
    return np.interp(slopes_of(robot, COLUMNS), slopes[order], (rays[ahead, 2] > 0)[order] / depths[order])


@njit(cache=True, fastmath=True, error_model="numpy")
def network_inputs(
    view: np.ndarray, earlier: np.ndarray, motion: np.ndarray, nearness: np.ndarray, lens: Lens
) -> np.ndarray:
    """`motion` carried the camera from the `earlier` view to this one; with none, that view is ignored.

    Were there only a flat floor and the lidar's surfaces, the earlier view would foretell this one.
    """
    inputs, travel = (
        np.zeros((CHANNELS, ROWS // 2, COLUMNS // 2), np.float32),
        math.hypot(motion[0], motion[1]),
    )
    cos, sin, logs = math.cos(motion[2]), math.sin(motion[2]), np.log(np.arange(256, dtype=np.float32) + 10)
    colours, misfits = np.zeros((2, ROWS, COLUMNS, 3), np.float32)
    shown, foretold = np.zeros((2, ROWS, COLUMNS), np.bool_)
    bottom, bottom_earlier = _last_row(view), _last_row(earlier)
    for row in range(ROWS):
        on_floor = (row + 0.5 - HORIZON) / SPREAD
        source = lens.horizon + lens.spread * on_floor
        for column in range(COLUMNS if 0 <= source <= bottom else 0):
            _sample(view, logs, source, column + 0.5, colours[row, column])
            shown[row, column] = True
            slope, near = (COLUMNS / 2 - column - 0.5) / lens.focal, max(on_floor, nearness[column])
            ahead = cos - sin * slope + near * motion[0]
            then_row = lens.horizon + lens.spread * on_floor / ahead
            then_column = COLUMNS / 2 - lens.focal * (sin + cos * slope + near * motion[1]) / ahead
            if travel and ahead > 0.1 and 0 <= then_row <= bottom_earlier and 0 <= then_column <= COLUMNS:
                _sample(earlier, logs, then_row, then_column, misfits[row, column])
                foretold[row, column] = True
                for channel in range(3):
                    misfits[row, column, channel] -= colours[row, column, channel]
    # Less their means, so that the amount of light and a change of exposure do not matter.
    level, change = colours.sum() / (3 * shown.sum() + 1e-9), misfits.sum() / (3 * foretold.sum() + 1e-9)
    for row in range(ROWS):
        for column in range(COLUMNS):
            i, j, first = row // 2, column // 2, 6 * (2 * (row % 2) + column % 2)
            for channel in range(3 * shown[row, column]):
                inputs[first + channel, i, j] = 1.5 * (colours[row, column, channel] - level)
                inputs[first + 3 + channel, i, j] = (
                    3 * (misfits[row, column, channel] - change) * foretold[row, column]
                )
            inputs[-3, i, j] += foretold[row, column] * min(travel, 0.3)
            inputs[-2, i, j] += min(max((HORIZON + SPREAD * nearness[column] - row) / 8, -0.25), 0.25) + 0.25
            inputs[-1, i, j] += 0.5 * row / ROWS if shown[row, column] else -0.25
    return inputs


@njit(cache=True)
def _last_row(view: np.ndarray) -> int:
    row = len(view)
    while row and not view[row - 1].any():
        row -= 1
    return row


@njit(cache=True, fastmath=True, inline="always")
def _sample(view: np.ndarray, logs: np.ndarray, row: float, column: float, out: np.ndarray) -> None:
    row, column = min(max(row - 0.5, 0.0), len(view) - 1.001), min(max(column - 0.5, 0.0), COLUMNS - 1.001)
    i, j = int(row), int(column)
    down, right = row - i, column - j
    for channel in range(3):
        upper = (1 - right) * logs[view[i, j, channel]] + right * logs[view[i, j + 1, channel]]
        lower = (1 - right) * logs[view[i + 1, j, channel]] + right * logs[view[i + 1, j + 1, channel]]
        out[channel] = (1 - down) * upper + down * lower
