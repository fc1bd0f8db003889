"""The traits of a lidar that an encoder comes to rely on."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from srl_nav.params.sim import SimParams
from srl_nav.sensing.scan import LDS01_RANGE, MAX_RANGE, RawScan, is_blind, reduce_scan


class LidarProfile(NamedTuple):
    reach: float  # m
    view: float = math.tau  # rad
    empty: float = 0.0  # the share of directions with no echo
    blind: bool = False

    @classmethod
    def of_scans(cls, scans: Sequence[RawScan]) -> "LidarProfile":
        reduced, last = np.array([reduce_scan(scan) for scan in scans]), scans[-1]
        view = min(math.tau, abs(last.angle_increment) * len(last.ranges))
        empty = float(np.mean(reduced == MAX_RANGE))
        return cls(min(last.range_max, MAX_RANGE), view, empty, all(map(is_blind, reduced)))

    @classmethod
    def of_reduced(cls, scans: np.ndarray) -> "LidarProfile":
        """Its reach is as far as it was seen to reach, and its share of gaps a high one of the drive."""
        empty = scans == MAX_RANGE
        view = math.tau * (1 - float(empty.all(axis=0).mean()))
        return cls(float(scans[~empty].max(initial=0)), view, float(np.quantile(empty.mean(axis=1), 0.99)))

    @classmethod
    def of_simulator(cls, sim: SimParams) -> "LidarProfile":
        return cls(min(sim.lidar_range, LDS01_RANGE if sim.lidar == "lds01" else MAX_RANGE))

    def difference_from(self, trained: "LidarProfile") -> str:
        if abs(self.view - trained.view) > 0.5:
            return f"it covers {math.degrees(self.view):.0f} degrees, not {math.degrees(trained.view):.0f}"
        if self.reach < trained.reach - 0.5:
            return f"it reaches {self.reach:.1f} m, and training saw echoes from {trained.reach:.1f} m"
        if self.empty > trained.empty + 0.25:
            return f"{self.empty:.0%} of its directions have no echo, against {trained.empty:.0%}"
        return ""
