"""Reduces any lidar's scan to 40 ranges at fixed angles."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from srl_nav.errors import InputError

BEAMS = 40
MIN_RANGE = 0.12
MAX_RANGE = 5.0
LDS01_RANGE = 3.5
MASKED = -1.0  # in place of a range: the beam is neither a hit nor clear
BEAM_ANGLES = np.arange(BEAMS) * (2 * np.pi / BEAMS)
BEAM_DIRECTIONS = np.stack([np.cos(BEAM_ANGLES), np.sin(BEAM_ANGLES)], axis=-1)


class RawScan(NamedTuple):
    """The fields of a `sensor_msgs/LaserScan` that matter. A clockwise lidar has a negative increment."""

    ranges: np.ndarray
    angle_min: float
    angle_increment: float
    range_max: float = MAX_RANGE
    range_min: float = MIN_RANGE
    time_increment: float = 0.0

    @property
    def angles(self) -> np.ndarray:
        return self.angle_min + self.angle_increment * np.arange(len(self.ranges))

    @property
    def duration(self) -> float:
        """Of the sweep, s. A value that no lidar has counts as none."""
        duration = self.time_increment * len(self.ranges)
        return duration if 0 < duration <= 0.5 else 0.0


def clean_ranges(scan: RawScan) -> np.ndarray:
    """Each beam's range within our limits, or NaN where it measured nothing.

    +inf is open space and -inf is a surface too close to measure. NaN and 0 are gaps: real lidars
    report them both for open space and for a lost echo.
    """
    ranges = np.asarray(scan.ranges, np.float32)
    cleaned = np.clip(ranges, MIN_RANGE, MAX_RANGE)
    cleaned[ranges >= scan.range_max] = MAX_RANGE
    cleaned[(ranges <= 0) & np.isfinite(ranges)] = np.nan
    return cleaned


def reduce_scan(scan: RawScan) -> np.ndarray:
    """For each of the 40 directions, the closest beam by angle within its sector that is not a gap.

    A sector of nothing but gaps, or outside the lidar's view, reads as open space.
    """
    ranges = np.asarray(scan.ranges, np.float32)
    candidates, in_sector, all_covered = _sectors(len(ranges), scan.angle_min, scan.angle_increment)
    nearest = ranges[candidates[0]]
    ordered = np.sort(nearest)  # NaN sorts last
    if all_covered and ordered[0] >= MIN_RANGE and ordered[-1] < min(scan.range_max, MAX_RANGE):
        return nearest  # the usual case, at a fifth of the cost
    values = clean_ranges(scan)[candidates]
    usable = in_sector & ~np.isnan(values)
    first = values[usable.argmax(axis=0), np.arange(BEAMS)]
    return np.where(usable.any(axis=0), first, np.float32(MAX_RANGE))


def scan_points(scans: np.ndarray, lidar: tuple[float, float]) -> np.ndarray:
    """Where the beams of reduced scans end, in the robot's frame. Open space gives NaN."""
    ranges = np.where(scans < MAX_RANGE, scans, np.nan)
    return ranges[..., None] * BEAM_DIRECTIONS + lidar


def is_blind(scan: np.ndarray) -> bool:
    """Whether a reduced scan has next to no echoes: the lidar is covered, stalled or in the open."""
    return np.count_nonzero((scan > MIN_RANGE + 1e-3) & (scan < MAX_RANGE)) < 4


@lru_cache(maxsize=64)
def _sectors(count: int, angle_min: float, increment: float) -> tuple[np.ndarray, np.ndarray, bool]:
    """Raw beams by closeness to each direction (rank x direction), and which lie in its sector."""
    if count == 0:
        raise InputError("scan: it has no ranges")
    if increment == 0 or not math.isfinite(angle_min + increment):
        raise InputError(f"scan: angle_min {angle_min} and angle_increment {increment} give no directions")
    reach = max(np.pi / BEAMS, abs(increment) / 2) + 1e-6
    spread = min(math.ceil(reach / abs(increment)) + 1, count)
    nearest = np.minimum(
        np.rint((BEAM_ANGLES - angle_min) * np.sign(increment) % math.tau / abs(increment)), count
    )
    beams = np.sort((nearest.astype(int) + np.arange(-spread, spread + 1)[:, None]) % count, axis=0)
    offsets = np.abs((angle_min + increment * beams - BEAM_ANGLES + np.pi) % (2 * np.pi) - np.pi)
    order = np.argsort(offsets, axis=0, kind="stable"), np.arange(BEAMS)
    in_sector = offsets[order] <= reach
    return beams[order], in_sector, bool(in_sector[0].all())
