"""One pose followed from scan to scan: a Kalman filter whose update is a scan match."""

import math
from typing import NamedTuple

import numpy as np

from srl_nav.geometry.poses import compose
from srl_nav.mapping.map import Map
from srl_nav.mapping.odometry import motion_covariance
from srl_nav.mapping.scan_matching import EXPLAINED, THROUGH, explain, inverse, match_scan

_ROUGH = np.diag([0.25**2, 0.25**2, 0.2**2])
_INDEPENDENT = 0.1  # the share of a scan's information that the last scans did not already give


class Fit(NamedTuple):
    """Shares of the echoes. A beam that crosses a surface and ends on another found a gap in clutter."""

    explained: float
    through: float

    @classmethod
    def of(cls, kinds: np.ndarray) -> "Fit":
        count = max(len(kinds), 1)
        return cls(
            np.count_nonzero(kinds % THROUGH == EXPLAINED) / count, np.count_nonzero(kinds > THROUGH) / count
        )

    def is_within(self, limit: "Fit") -> bool:
        return self.explained >= limit.explained and self.through <= limit.through


class Track(NamedTuple):
    pose: np.ndarray
    covariance: np.ndarray
    kinds: np.ndarray  # of the last scan's echoes

    @classmethod
    def near(cls, place: Map, guess: np.ndarray, points: np.ndarray) -> "Track":
        return cls._matched(place, guess, _ROUGH, points, rounds=8)

    @property
    def sigma(self) -> float:
        """Of the position, in its worst direction."""
        (xx, xy, _), (_, yy, _), _ = self.covariance.tolist()
        return math.sqrt((xx + yy + math.hypot(xx - yy, 2 * xy)) / 2)

    def moved(self, motion: np.ndarray) -> "Track":
        pose = compose(self.pose, motion)
        slope = np.array([[1, 0, self.pose[1] - pose[1]], [0, 1, pose[0] - self.pose[0]], [0, 0, 1]])
        return Track(pose, slope @ self.covariance @ slope.T + motion_covariance(motion), self.kinds)

    def corrected(self, place: Map, points: np.ndarray) -> "Track":
        return self._matched(place, self.pose, self.covariance, points, rounds=6)

    @classmethod
    def _matched(
        cls, place: Map, guess: np.ndarray, covariance: np.ndarray, points: np.ndarray, rounds: int
    ) -> "Track":
        prior = inverse(covariance)
        pose, information = match_scan(place.surfaces, points, guess, prior, rounds)
        kinds = explain(place.surfaces, points, pose, place.lidar)
        return cls(pose, inverse(prior + _INDEPENDENT * information), kinds)
