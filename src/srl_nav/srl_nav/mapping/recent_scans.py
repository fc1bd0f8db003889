"""The last second of scans, laid over one another by odometry, which shows what moves."""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from srl_nav.sensing.rays import MAX_RAYS

SECTORS, SIGHT = 120, 3.0  # m
AGES = 0.2, 0.4, 0.8  # s, of the earlier scans that are compared with the newest
CLEAR, STILL, MOVING = 0.0, 1.0, 2.0  # a ray's third column
_SLOTS = 10
_STEADY_OVER = 4  # scans, so that a gap in one hides nothing
_NEARBY = 1.3  # m
_WIDEST_MOVER = 0.5  # m


class RecentScans(NamedTuple):
    rays: np.ndarray  # in the odometry's frame
    counts: np.ndarray
    times: np.ndarray


class Surroundings(NamedTuple):
    """In the robot's frame."""

    ranges: np.ndarray  # by sector, now and at each of AGES, and then of what moves; infinite if unknown
    rays: np.ndarray  # of the newest scan, with the noise averaged down and with what moves marked
    still: np.ndarray  # the nearest echo of each sector in the last few scans
    moving: np.ndarray

    def with_still(self, points: np.ndarray) -> "Surroundings":
        """And things that are known to be there, though the scans miss them."""
        return self._replace(still=np.concatenate([self.still, points]))


def no_scans(*batch: int) -> RecentScans:
    return RecentScans(
        np.zeros((*batch, _SLOTS, MAX_RAYS, 3), np.float32),
        np.zeros((*batch, _SLOTS), np.int64),
        np.full((*batch, _SLOTS), -np.inf),
    )


@njit(cache=True)
def add_scan(recent: RecentScans, odom: np.ndarray, rays: np.ndarray, now: float) -> Surroundings:
    rays, newest_first = _steadied(rays), np.argsort(-recent.times)
    ranges, nearest = np.full((len(AGES) + 2, SECTORS), np.inf, np.float32), np.full((SECTORS, 3), _NEARBY)
    for rank, slot in enumerate(newest_first):
        earlier, age = recent.rays[slot, : recent.counts[slot]], now - recent.times[slot]
        row = -1
        for number, wanted in enumerate(AGES):
            if abs(age - wanted) < 0.25 and slot == np.abs(now - wanted - recent.times).argmin():
                row = number + 1
                _project(earlier, odom, ranges[row], nearest, rank < _STEADY_OVER - 1)
        if row < 0 and rank < _STEADY_OVER - 1:
            _project(earlier, odom, np.zeros(SECTORS, np.float32), nearest, True)
    _mark_movers(rays, ranges)
    _project(rays, np.zeros(3), ranges[0], nearest, True)
    moving = rays[rays[:, 2] == MOVING]
    _project(moving, np.zeros(3), ranges[-1], nearest, False)
    # A fast lidar replaces its newest scan, so that the slots still span a second.
    slot = newest_first[0] if now - recent.times[newest_first[1]] < 0.15 else newest_first[-1]
    recent.counts[slot], recent.times[slot] = len(rays), now
    cos, sin, kept = math.cos(odom[2]), math.sin(odom[2]), recent.rays[slot]
    for index in range(len(rays)):
        x, y = rays[index, 0], rays[index, 1]
        kept[index, 0], kept[index, 1] = odom[0] + cos * x - sin * y, odom[1] + sin * x + cos * y
        kept[index, 2] = rays[index, 2]
    still = nearest[nearest[:, 2] < _NEARBY]
    return Surroundings(ranges, rays, still[:, :2].copy(), moving[:, :2].astype(np.float64))


@njit(cache=True, fastmath=True, inline="always")
def sector_of(x: float, y: float) -> int:
    """By an arctangent that is good to a quarter of a degree, at a fifth of the cost."""
    ratio = min(abs(x), abs(y)) / (max(abs(x), abs(y)) + 1e-9)
    angle = ratio * (math.pi / 4 + 0.273 * (1 - ratio))
    angle = math.pi / 2 - angle if abs(y) > abs(x) else angle
    angle = math.pi - angle if x < 0 else angle
    return min(int((2 * math.pi - angle if y < 0 else angle) * (SECTORS / (2 * math.pi))), SECTORS - 1)


@njit(cache=True)
def _project(rays: np.ndarray, pose: np.ndarray, ranges: np.ndarray, nearest: np.ndarray, keep: bool) -> None:
    """Lower each sector's range to these rays' as seen from `pose`, and `keep` its nearest still echo."""
    cos, sin = math.cos(pose[2]), math.sin(pose[2])
    for index in range(len(rays)):
        dx, dy, kind = rays[index, 0] - pose[0], rays[index, 1] - pose[1], rays[index, 2]
        x, y = cos * dx + sin * dy, cos * dy - sin * dx
        sector, length = sector_of(x, y), SIGHT if kind == CLEAR else math.sqrt(x * x + y * y)
        ranges[sector] = min(ranges[sector], length)
        if keep and kind == STILL and length < nearest[sector, 2]:
            nearest[sector, 0], nearest[sector, 1], nearest[sector, 2] = x, y, length


@njit(cache=True, inline="always")
def _squared_gap(rays: np.ndarray, first: int, second: int) -> float:
    return (rays[first, 0] - rays[second, 0]) ** 2 + (rays[first, 1] - rays[second, 1]) ** 2


@njit(cache=True)
def _steadied(rays: np.ndarray) -> np.ndarray:
    """Each echo averaged with its close neighbours. Range noise alone would shut a tight door."""
    result = rays.copy()
    for index in range(len(rays)):
        x = y = count = 0.0
        for other in range(max(0, index - 2), min(len(rays), index + 3)):
            if rays[other, 2] == rays[index, 2] and _squared_gap(rays, index, other) < 0.04**2:
                x, y, count = x + rays[other, 0], y + rays[other, 1], count + 1
        result[index, 0], result[index, 1] = x / count, y / count
    return result


@njit(cache=True)
def _mark_movers(rays: np.ndarray, ranges: np.ndarray) -> None:
    """A mover is a narrow run of echoes where earlier scans saw further. One echo may be a thin leg."""
    first = 0
    for last in range(len(rays)):
        length = math.sqrt(rays[last, 0] ** 2 + rays[last, 1] ** 2)
        if last + 1 < len(rays) and _squared_gap(rays, last, last + 1) < (0.05 + 0.06 * length) ** 2:
            continue
        run, narrow, first = (
            rays[first : last + 1],
            _squared_gap(rays, first, last) < _WIDEST_MOVER**2,
            last + 1,
        )
        if not narrow or len(run) < 2 or length > SIGHT or (run[:, 2] == CLEAR).any():
            continue
        votes = 0
        for x, y, _ in run:
            sector, beyond = sector_of(x, y), 0.1 + 1.04 * math.sqrt(x * x + y * y)
            for earlier in ranges[1:-1]:
                left, own, right = earlier[sector + 1 - SECTORS], earlier[sector], earlier[sector - 1]
                votes += beyond < min(left, own, right) and max(left, own, right) < np.inf
        if votes > max(0.6 * len(run), 3):
            run[:, 2] = MOVING
