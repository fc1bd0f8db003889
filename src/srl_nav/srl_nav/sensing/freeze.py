"""Notices a lidar that repeats one scan under new stamps."""

from collections.abc import Sequence

import numpy as np

from srl_nav.geometry.poses import between
from srl_nav.sensing.scan import RawScan

_MOVED = (0.03, 0.03, 0.05)  # m, m, rad


class FreezeWatch:
    def __init__(self) -> None:
        self._ranges, self._odom, self._is_frozen = b"", np.zeros(3), False

    def checked(self, scan: RawScan, odom: Sequence[float] | np.ndarray) -> RawScan:
        """The scan or, if it has stayed the same while the wheels turned, one that shows nothing."""
        if (ranges := scan.ranges.tobytes()) != self._ranges:
            self._ranges, self._odom, self._is_frozen = ranges, np.array(odom), False
        else:
            self._is_frozen |= bool((np.abs(between(self._odom, odom)) > _MOVED).any())
        return scan._replace(ranges=np.full(len(scan.ranges), np.nan)) if self._is_frozen else scan
