"""A whole scan as rays: rows of (x, y, hit) in the robot's frame at the scan's stamp, in the lidar's order.

A ray ends on a surface (1) or is clear as far as it goes (0). A direction with no ray is unknown.
"""

import math

import numpy as np

from srl_nav.params.schema import RobotParams
from srl_nav.sensing.scan import BEAMS, MAX_RANGE, RawScan

MAX_RAYS = 720
REACH = 30.0  # m
_CLEAR_RANGE = 2.0  # m; a beam with no echo may just have lost it, so it clears little
_CHANGED, _NEIGHBOURS = 0.07, 0.2  # m, rad
_OPENING = 0.3  # rad; a narrower run of gaps is a dark or shiny patch


def whole_scan(scan: RawScan, robot: RobotParams, swept_from: np.ndarray | None = None) -> np.ndarray:
    """The scan is in the robot's axes. `swept_from` is where its last beam was taken, seen from its first."""
    ranges = np.asarray(scan.ranges, float)
    count, beams = len(ranges), np.arange(len(ranges))
    far = ranges >= min(scan.range_max, REACH)
    hit = (ranges > 0) & (ranges >= scan.range_min) & ~far
    clear = far | _wide_runs(~(hit | far), math.ceil(_OPENING / abs(scan.angle_increment)))
    clear &= ~((ranges != 0) & (ranges < scan.range_min))  # too close to measure
    lengths = np.where(hit, ranges, min(_CLEAR_RANGE, scan.range_max))
    angles = scan.angles
    x, y = robot.lidar_x + lengths * np.cos(angles), robot.lidar_y + lengths * np.sin(angles)
    own_body = robot.outside_body(x, y) < 0
    if swept_from is not None:
        dx, dy, turn = swept_from[:, None] * (beams / count)
        cos, sin = np.cos(turn), np.sin(turn)
        x, y = dx + cos * x - sin * y, dy + sin * x + cos * y
    kept = np.flatnonzero((hit | clear) & ~own_body)
    if count > MAX_RAYS:  # the nearest echo of each few, so that no thin leg is lost
        groups = kept * MAX_RAYS // count
        order = np.lexsort((lengths[kept], ~hit[kept], groups))
        kept = kept[order[np.unique(groups[order], return_index=True)[1]]]
    return np.column_stack([x[kept], y[kept], hit[kept]]).astype(np.float32)


def rays_of_beams(beams: np.ndarray, robot: RobotParams) -> np.ndarray:
    """For a source that has only the 40 beams."""
    return whole_scan(RawScan(beams, 0.0, math.tau / BEAMS, MAX_RANGE), robot)


def echoes(rays: np.ndarray) -> np.ndarray:
    return rays[rays[:, 2] > 0, :2].astype(float)


def _wide_runs(flags: np.ndarray, width: int) -> np.ndarray:
    run = np.cumsum(~flags)
    return flags & (np.bincount(run, flags)[run] >= width)


def misfit(expected: np.ndarray, seen: np.ndarray) -> float:
    """The share of the expected echoes whose range is another."""
    if len(seen) < 4:
        return 0.0
    bearings = np.arctan2(seen[:, 1], seen[:, 0])
    order = np.argsort(bearings)
    bearings, ranges = bearings[order], np.hypot(*seen[order].T)
    wanted, lengths = np.arctan2(expected[:, 1], expected[:, 0]), np.hypot(*expected.T)
    after = np.searchsorted(bearings, wanted).clip(1, len(seen) - 1)
    low, high = np.sort([ranges[after - 1], ranges[after]], axis=0)
    compared = np.abs(bearings[after] - wanted) + np.abs(wanted - bearings[after - 1]) < _NEIGHBOURS
    differs = np.maximum(low - lengths, lengths - high) > _CHANGED + 0.01 * lengths
    return np.count_nonzero(differs & compared) / max(np.count_nonzero(compared), 1)
