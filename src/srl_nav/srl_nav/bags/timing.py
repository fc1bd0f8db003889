"""Finds a lidar's order of beams, and how far its clock is from the odometry's, by what makes scans agree."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import njit

from srl_nav.params.schema import RobotParams, Sweep
from srl_nav.sensing.lidar import in_robot_axes
from srl_nav.sensing.scan import RawScan
from srl_nav.sensing.sweep import sweep_time

LARGEST_OFFSET = 2.0  # s
_PAIRS, _FEWEST_PAIRS, _BEAMS = 160, 8, 180
_APART = 0.18  # s between the scans of a pair
_TURN_CHANGE = 0.03  # rad; steady motion looks the same under any timing
_GAIN = 0.07  # of what a wrong timing costs, by which the data must beat the driver to overrule it
_CLEAR = 0.9
_FAR = 0.15  # m; the most that an echo's misfit counts


class Timing(NamedTuple):
    sweep: Sweep
    offset: float = 0.0  # s, to add to a scan's stamp for the odometry's time of its first beam


def find_timing(
    stamps: np.ndarray, scans: Sequence[RawScan], odometry: np.ndarray, robot: RobotParams
) -> Timing:
    """`odometry` has rows of stamp, x, y and yaw, in order. Stamps are in seconds."""
    given = Timing(robot.lidar_sweep)
    if min(len(scans), len(odometry)) < 2 * _FEWEST_PAIRS:
        return given
    times, tracks = odometry[:, 0], (odometry[:, 1], odometry[:, 2], np.unwrap(odometry[:, 3]))
    period = max(float(np.median(np.diff(stamps))), 1e-3)

    def poses_at(when: np.ndarray) -> np.ndarray:
        return np.stack([np.interp(when, times, track) for track in tracks], axis=-1)

    step = math.ceil(_APART / period)
    reach = max(0.5, step * period) * np.array([-1, 0, 1])
    change = np.abs(np.diff(poses_at(stamps[:-step, None] + reach)[..., 2], 2)[:, 0])
    firsts = np.flatnonzero(change > _TURN_CHANGE)
    if len(firsts) < _FEWEST_PAIRS:
        return given
    rows = firsts[:: 1 + len(firsts) // _PAIRS, None] + (0, step)
    chosen = [in_robot_axes(scans[row], robot) for row in rows.ravel()]
    beams = np.array([_thinned(scan) for scan in chosen]).reshape(-1, 2, _BEAMS, 3)

    def misfits(sweep: Sweep, offsets: np.ndarray) -> np.ndarray:
        lasts = np.array([sweep_time(scan, sweep, period) for scan in chosen]).reshape(-1, 2)
        ends = stamps[rows, None] + lasts[..., None] * (0, 1)
        return np.array([_misfit(beams, poses_at(ends + offset), *robot.lidar) for offset in offsets])

    coarse = np.arange(-LARGEST_OFFSET, LARGEST_OFFSET + 0.01, 0.1)
    rough, declared = misfits("instant", coarse), misfits(given.sweep, np.zeros(1))[0]
    middle, best = coarse[rough.argmin()], (declared - _GAIN * (np.median(rough) - rough.min()), given)
    if not rough.min() < _CLEAR * np.median(rough):  # as in a round room
        return given
    sweeps: tuple[Sweep, ...] = ("instant", "newest_first", "oldest_first")
    for sweep in sweeps if given.sweep == "auto" else (given.sweep,):
        offsets = np.round(
            middle - sweep_time(chosen[0], sweep, period) / 2 + np.arange(-0.07, 0.075, 0.01), 2
        )
        costs = misfits(sweep, offsets)
        if costs.min() < best[0]:
            best = costs.min(), Timing(sweep, float(offsets[costs.argmin()]))
    return best[1]


def _thinned(scan: RawScan) -> np.ndarray:
    """Rows of share of the sweep, angle and range, which is NaN where there was no echo."""
    ranges = np.append(scan.ranges, np.nan)  # so that an empty scan has one
    picked = np.linspace(0, max(len(scan.ranges) - 1, 0), _BEAMS).round().astype(int)
    hit = (ranges[picked] > max(scan.range_min, 0.25)) & (ranges[picked] < min(scan.range_max, 8.0))
    angles = scan.angle_min + scan.angle_increment * picked
    return np.column_stack([picked / len(ranges), angles, np.where(hit, ranges[picked], np.nan)])


@njit(cache=True, error_model="numpy")
def _misfit(beams: np.ndarray, poses: np.ndarray, lidar_x: float, lidar_y: float) -> float:
    """How far the later scan's echoes lie from the earlier one's surfaces, on average over all pairs."""
    total, count, points = 0.0, 0, np.empty((2, _BEAMS, 2))
    for pair in range(len(beams)):
        for which in (1, 0):
            (x0, y0, yaw0), (x1, y1, yaw1) = poses[pair, which]
            x = (x0 + x1) / 2 + lidar_x * math.cos(yaw0) - lidar_y * math.sin(yaw0)
            y = (y0 + y1) / 2 + lidar_x * math.sin(yaw0) + lidar_y * math.cos(yaw0)
            for beam in range(_BEAMS):
                share, angle, length = beams[pair, which, beam]
                angle += yaw0 + share * (yaw1 - yaw0)
                points[which, beam, 0] = x + (share - 0.5) * (x1 - x0) + length * math.cos(angle)
                points[which, beam, 1] = y + (share - 0.5) * (y1 - y0) + length * math.sin(angle)
        first = beams[pair, 0, 0, 1] + yaw0
        increment = (beams[pair, 0, -1, 1] + yaw1 - first) / (_BEAMS - 1)
        for beam in range(_BEAMS):
            px, py = points[1, beam]
            place = (math.atan2(py - y, px - x) - first) * np.sign(increment) % (2 * math.pi) / abs(increment)
            if not 0 <= place < _BEAMS - 1:
                continue
            (ax, ay), (bx, by) = points[0, int(place)], points[0, int(place) + 1]
            span = math.hypot(bx - ax, by - ay)
            gap = abs((px - ax) * (by - ay) - (py - ay) * (bx - ax)) / span
            total, count = total + (gap if gap < _FAR and span < 0.5 else _FAR), count + 1
    return total / count if count else np.inf
