"""Turns a perfect scan into what a real lidar would report."""

import math

import numpy as np

from srl_nav.params.sim import SimParams
from srl_nav.sensing.scan import LDS01_RANGE, RawScan

_DROPOUT_RUN = 0.1  # rad; a dark or shiny patch loses several neighbouring echoes


def as_reported(scan: RawScan, sim: SimParams, rng: np.random.Generator) -> RawScan:
    if sim.lidar_dropout:
        runs = (np.arange(len(scan.ranges)) * scan.angle_increment / _DROPOUT_RUN + rng.random()).astype(int)
        lost = rng.random(runs[-1] + 1) < sim.lidar_dropout
        scan = scan._replace(ranges=np.where(lost[runs], np.float32(np.nan), scan.ranges))
    if sim.lidar == "lds01":
        ranges = _resampled(scan, 0.0, math.tau / 360, 360)
        return RawScan(
            np.where(ranges <= LDS01_RANGE, ranges, np.float32(0)), 0.0, math.tau / 360, LDS01_RANGE
        )
    return _lds02(scan, rng) if sim.lidar == "lds02" else scan


def _lds02(scan: RawScan, rng: np.random.Generator) -> RawScan:
    """About 247 beams between limits that change each scan, with 8% gaps and noise that grows with range."""
    count, first = int(rng.integers(240, 254)), rng.uniform(0.0, 0.03)
    increment = (math.tau - first - rng.uniform(0.0, 0.03)) / count
    ranges = _resampled(scan, first, increment, count) * rng.normal(1.0, 0.005, count)
    ranges[rng.random(count) < 0.06] = np.nan
    ranges[(np.arange(count) - rng.integers(count)) % count < rng.integers(10)] = 0.0
    return RawScan(ranges.astype(np.float32), first, increment, 100.0)


def _resampled(scan: RawScan, first: float, increment: float, count: int) -> np.ndarray:
    """The nearest beams to these angles, with 0 for no echo."""
    beams = np.rint((first + increment * np.arange(count) - scan.angle_min) / scan.angle_increment)
    return np.nan_to_num(scan.ranges[beams.astype(int) % len(scan.ranges)], nan=0.0, posinf=0.0, neginf=0.0)
