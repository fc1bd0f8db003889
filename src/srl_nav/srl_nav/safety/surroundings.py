"""What the guard knows of the space around the robot. An echo is kept until later beams have gone its way."""

import math

import numpy as np

from srl_nav.geometry.poses import arc, compose, from_frame, to_frame
from srl_nav.params.schema import Params, RobotParams
from srl_nav.sensing.scan import RawScan

OBSTACLE = "an obstacle is in the way"
UNSEEN = "the lidar does not see where that would lead"
_BINS = 120
_BIN = math.tau / _BINS
_NEARBY = 0.4  # m beyond the robot's radius, at a Waffle's speed
_BODY_MARGIN = 0.02  # m
_LOOK_AHEAD = np.linspace(0.0, 0.12, 3)  # s; to the guard's next look, even if one is missed
_THINNEST = 0.008  # m
_MISSES = 3  # scans
# Beams often pass either side of a thin leg, or it hides where an LDS-02's sweep begins, straight ahead.
_LONE_MISSES, _FURTHER = 20.0, 0.45  # more scans, and more metres
_STEADY = 0.3  # rad; after a larger turn, a far echo's place is too rough to keep
_GAP_MISS, _PATCHY_MISS = 0.1, 0.4  # what a direction counts for if all its beams lost their echo, or some
_BLIND = 0.16  # m; an LDS-02 declares no least range, but has this one
_SHADOW, _SWALLOWED = 6, 3  # bins with no echo, and those of them that just had one


class Surroundings:
    """Poses and points are in the frame of the guard's reckoning."""

    def __init__(self, params: Params) -> None:
        self._robot, self._keep = params.robot, params.robot.radius + params.guard.margin
        self._reach = self._keep + _NEARBY * max(1.0, params.robot.max_speed / 0.26)
        self._points, self._misses = np.zeros((0, 2)), np.zeros(0)
        self._last = np.zeros((0, 2))  # the last scan's echoes, near and far
        self._in_view, self._answered = np.zeros(_BINS, bool), np.zeros(_BINS, bool)
        self.echoes = np.zeros((0, 2))  # of the last scan, in the robot's frame

    def see(self, scan: RawScan, robot: RobotParams, poses: np.ndarray) -> None:
        """The scan is in the robot's axes, and was taken from somewhere along `poses`."""
        lidar, angles, blind = np.array(robot.lidar), scan.angles, max(scan.range_min, _BLIND)
        # -inf, and a range under the least, say that something is there.
        ranges = np.where(scan.ranges == -np.inf, blind, scan.ranges)
        lone = _is_lone(ranges)
        # An LDS-01 reports a speck every few scans, so near that the thinnest leg would give two echoes.
        hit = (
            (ranges > 0)
            & (ranges < scan.range_max)
            & ~(lone & (2 * abs(scan.angle_increment) * ranges < _THINNEST))
        )
        points = lidar + ranges[hit, None] * np.column_stack([np.cos(angles[hit]), np.sin(angles[hit])])
        outside = robot.outside_body(*points.T) > 0
        self.echoes, points, lone = points[outside], points[outside], lone[hit][outside]
        spread = math.ceil(abs(scan.angle_increment) / _BIN) - 1
        self._in_view = _widened(_bins_of(angles), spread)
        has_range = ranges >= max(scan.range_min, 0.02)
        answered = _widened(_bins_of(angles[has_range]), spread)
        has_gap = _widened(_bins_of(np.append(angles[~has_range], angles[[0, -1]])), 1)
        self._answered |= answered
        middle = poses[len(poses) // 2]
        viewpoint = compose(middle, (*lidar, 0.0))

        offsets = to_frame(viewpoint, self._points)
        bins, distances = _bin(np.arctan2(offsets[:, 1], offsets[:, 0])), np.hypot(*offsets.T)
        unanswered = _GAP_MISS * (self._in_view[bins] & (distances > blind + 0.06))
        missed = np.where(answered[bins], np.where(has_gap[bins], _PATCHY_MISS, 1.0), unanswered)
        misses = self._misses + np.where(self._misses < 0, missed > 0, missed)
        kept = (misses < _MISSES) & (distances < self._reach + _FURTHER + 0.2)

        turned = float(np.ptp(poses[:, 2]))
        hidden = lidar + blind * _directions(self._shadow(viewpoint, turned, answered, points - lidar))
        is_near = np.hypot(*points.T) < self._reach + _FURTHER * lone * (turned < _STEADY)
        near = from_frame(poses[:, None], points[is_near]).reshape(-1, 2)
        points_kept = np.concatenate([near, self._points[kept], from_frame(middle, hidden)])
        credit = np.tile(-_LONE_MISSES * lone[is_near], len(poses))
        misses = np.concatenate([credit, misses[kept], np.full(len(hidden), _MISSES - 1.0)])
        first = np.unique(np.rint(points_kept / 0.005) @ (1e6, 1.0), return_index=True)[1]
        self._points, self._misses = points_kept[first], misses[first]
        sure = np.hypot(*(points - lidar).T) < min(2.5, 0.7 * scan.range_max)  # not about to go out of range
        self._last = from_frame(middle, points[sure])

    def objection(self, pose: np.ndarray, speed: float, turn_rate: float) -> str:
        """Why the robot may not go on from `pose` with this command, or nothing."""
        if speed and not self._sees(speed):
            return UNSEEN
        if not len(self._points):
            return ""
        path = compose(pose, arc(speed * _LOOK_AHEAD, turn_rate * _LOOK_AHEAD))
        return (
            OBSTACLE if (speed and self._closes_in(path)) or (turn_rate and self._swings_into(path)) else ""
        )

    def _sees(self, speed: float) -> bool:
        """Open space ahead may give no echo for long. Behind, that is likelier to be a masked sector."""
        sixth = np.arange(-_BINS // 6, _BINS // 6)
        if speed > 0:
            return bool(_widened(self._in_view, 1)[sixth].all())
        return bool(_widened(self._answered, _SHADOW // 2)[_BINS // 2 + sixth].all())

    def _shadow(
        self, viewpoint: np.ndarray, turned: float, answered: np.ndarray, seen: np.ndarray
    ) -> np.ndarray:
        """The bins in which something too near to measure may have swallowed the last scan's echoes."""
        gaps = _narrowed(self._in_view & ~answered, _SHADOW // 2)
        if not gaps.any():
            return np.zeros(0, int)
        gaps, before = _widened(gaps, _SHADOW // 2), to_frame(viewpoint, self._last)
        bearings, was_near = np.arctan2(before[:, 1], before[:, 0]), np.hypot(*before.T) < self._reach
        if _width(seen, self._reach) > _width(before, self._reach) - 0.03:  # what was near has only moved
            bearings = bearings[~was_near]
        had_echo = _narrowed(_widened(_bins_of(bearings), 1), 1 + math.ceil(turned / _BIN / 2))
        swallowed = _narrowed(gaps & had_echo, _SWALLOWED // 2)
        return np.flatnonzero(gaps & _widened(swallowed, _SHADOW // 2))

    def _closes_in(self, path: np.ndarray) -> bool:
        """Whether the circle that the body sweeps comes too near something. Moving away is always allowed."""
        x, y = self._points.T
        squares = (x - path[:, :1]) ** 2 + (y - path[:, 1:2]) ** 2
        return bool((squares[1:] < np.minimum(self._keep**2, squares[0] - 1e-12)).any())

    def _swings_into(self, path: np.ndarray) -> bool:
        """Whether the body itself would meet something that is already inside that circle."""
        points = self._points[np.hypot(*(self._points - path[0, :2]).T) < self._robot.radius]
        outside = self._robot.outside_body(*np.moveaxis(to_frame(path[:, None], points), -1, 0))
        # One echo alone is range noise: anything this close is hit by several beams.
        return np.count_nonzero((outside[1:] < np.minimum(outside[0] - 1e-9, _BODY_MARGIN)).any(axis=0)) > 1


def _is_lone(ranges: np.ndarray) -> np.ndarray:
    """Whether a beam stands clear of the two on each side, as it does on a thin leg."""
    others = np.array([np.roll(ranges, shift) for shift in (-2, -1, 1, 2)])
    return ~((others > 0) & (others < ranges + 0.1)).any(axis=0)


def _bin(angles: np.ndarray) -> np.ndarray:
    return np.floor(angles / _BIN).astype(int) % _BINS


def _bins_of(angles: np.ndarray) -> np.ndarray:
    return np.bincount(_bin(angles), minlength=_BINS) > 0


def _directions(bins: np.ndarray) -> np.ndarray:
    return np.column_stack([np.cos((bins + 0.5) * _BIN), np.sin((bins + 0.5) * _BIN)])


def _widened(flags: np.ndarray, by: int) -> np.ndarray:
    return flags[(np.arange(_BINS) + np.arange(-by, by + 1)[:, None]) % _BINS].any(axis=0)


def _narrowed(flags: np.ndarray, by: int) -> np.ndarray:
    return ~_widened(~flags, by)


def _width(echoes: np.ndarray, reach: float) -> float:
    """Of all that a scan shows within reach, m."""
    lengths, nearest = np.hypot(*echoes.T), np.full(_BINS, np.inf)
    np.minimum.at(nearest, _bin(np.arctan2(echoes[:, 1], echoes[:, 0])), lengths)
    return float(nearest[nearest < reach].sum() * _BIN)
