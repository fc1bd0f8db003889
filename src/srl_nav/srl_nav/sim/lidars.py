"""Turns a perfect scan into what a real lidar would report."""

import math
from typing import NamedTuple

import numpy as np

from srl_nav.params.sim import SimParams
from srl_nav.sensing.scan import LDS01_RANGE, MIN_RANGE, RawScan


class Lidar(NamedTuple):
    shortest: float
    longest: float
    error: float  # the largest, as a share of the range
    beams: int
    period: float


# An LDS-03's error is our guess.
LIDARS = {
    "lds01": Lidar(MIN_RANGE, LDS01_RANGE, 0.05, 360, SimParams(lidar="lds01").scan_period),
    "lds02": Lidar(0.16, 8.0, 0.03, 247, SimParams(lidar="lds02").scan_period),
    "lds03": Lidar(0.1, 12.0, 0.03, 400, SimParams(lidar="lds03").scan_period),
}
_EXACT_WITHIN = 0.5  # m
_DROPOUT_RUN = 0.1  # rad; a dark or shiny patch loses several neighbouring echoes


def beam_layout(sim: SimParams, rng: np.random.Generator) -> tuple[float, float, int]:
    """A real lidar's first angle, increment and count. Only an LDS-01's are the same in each scan."""
    if sim.lidar == "lds01":
        return 0.0, math.tau / 360, 360
    if sim.lidar == "lds03":
        count = int(rng.integers(396, 405))
        return 0.0, math.tau / count, count
    count, first = int(rng.integers(240, 254)), float(np.float32(rng.uniform(0.0, 0.03)))
    return first, (math.tau - first - rng.uniform(0.0, 0.03)) / count, count


def resampled(scan: RawScan, first: float, increment: float, count: int) -> RawScan:
    """The nearest beams to these angles."""
    beams = np.rint((first + increment * np.arange(count) - scan.angle_min) / scan.angle_increment)
    return RawScan(scan.ranges[beams.astype(int) % len(scan.ranges)], first, increment)


def as_reported(scan: RawScan, sim: SimParams, rng: np.random.Generator) -> RawScan:
    count = len(scan.ranges)
    if sim.lidar_dropout:
        runs = (np.arange(count) * scan.angle_increment / _DROPOUT_RUN + rng.random()).astype(int)
        lost = rng.random(runs[-1] + 1) < sim.lidar_dropout
        scan = scan._replace(ranges=np.where(lost[runs], np.float32(np.nan), scan.ranges))
    if sim.lidar == "ideal":
        return scan
    shortest, longest, most, *_ = LIDARS[sim.lidar]
    ranges = scan.ranges * (
        1 + (scan.ranges > _EXACT_WITHIN) * np.clip(rng.normal(0.0, most / 3, count), -most, most)
    )
    ranges[~((scan.ranges >= shortest) & (scan.ranges <= longest))] = np.nan if sim.lidar == "lds03" else 0.0
    if sim.lidar == "lds02":  # 8% gaps
        ranges[rng.random(count) < 0.06] = np.nan
        ranges[(np.arange(count) - rng.integers(count)) % count < rng.integers(10)] = 0.0
    declared = {"lds01": (shortest, longest), "lds02": (0.0, 100.0), "lds03": (shortest, 100.0)}[sim.lidar]
    return scan._replace(ranges=ranges.astype(np.float32), range_min=declared[0], range_max=declared[1])
