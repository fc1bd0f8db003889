"""Joins scans, images and odometry by their header stamps, whatever order they arrive in."""

import bisect
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from statistics import median
from typing import Any

import numpy as np

from srl_nav.errors import InputError
from srl_nav.geometry.poses import between, wrap
from srl_nav.params.schema import RobotParams
from srl_nav.sensing.image import NO_IMAGE
from srl_nav.sensing.observation import Observation
from srl_nav.sensing.scan import RawScan
from srl_nav.sensing.sensors import Sensors
from srl_nav.sensing.sweep import sweep_time

SECOND = 1_000_000_000  # stamps are in nanoseconds
CLOCK_JUMP = 2 * SECOND  # a message further behind than this is not late: the clock was set back
REPEATED = "late or repeated"
_IMAGE_SKEW, _IMAGE_WAIT = 3 * SECOND // 10, SECOND // 10
_ODOMETRY_GAP, _OTHER_CLOCK = 2 * SECOND, 3600 * SECOND


def is_late(stamp: int, newest: int | None) -> bool:
    return newest is not None and 0 < newest - stamp <= CLOCK_JUMP


class _Stream:
    """One topic's last few seconds, in order of stamp."""

    def __init__(self, limit: int) -> None:
        self.stamps: list[int] = []
        self.values: list[Any] = []
        self._limit = limit

    def add(self, stamp: int, value: Any) -> None:
        if self.stamps and stamp < self.stamps[-1] - CLOCK_JUMP:
            self.drop(len(self.stamps))
        place = bisect.bisect_left(self.stamps, stamp)
        if self.stamps[place : place + 1] != [stamp]:
            self.stamps.insert(place, stamp)
            self.values.insert(place, value)
        self.drop(max(0, len(self.stamps) - self._limit))

    def drop(self, count: int) -> None:
        del self.stamps[:count], self.values[:count]

    def reached(self, stamp: int) -> bool:
        """Whether this topic has come as far. One that is still before a clock jump has not."""
        return bool(self.stamps) and self.stamps[0] - CLOCK_JUMP <= stamp <= self.stamps[-1]

    def around(self, stamp: int, keep: int = 0) -> list[tuple[int, Any]]:
        """The entries just before and after a stamp. Those older by more than `keep` go."""
        self.drop(max(0, bisect.bisect_right(self.stamps, stamp - keep) - 1))
        first = max(0, bisect.bisect_right(self.stamps, stamp) - 1)
        return list(zip(self.stamps[first : first + 2], self.values[first : first + 2], strict=True))


class Synchroniser:
    """Gives one observation for each scan, with the nearest image and the odometry at the scan's stamp."""

    def __init__(self, robot: RobotParams, with_camera: bool, offset: int = 0, live: bool = False) -> None:
        """`offset` takes a scan's stamp to that of its first beam. A `live` scan cannot wait for long."""
        self._live = live
        self._sweep, self._offset, self._periods = robot.lidar_sweep, offset, deque[int](maxlen=9)
        self.sensors, self._with_camera = Sensors(robot), with_camera
        self._scans, self._images, self._odometry = _Stream(1000), _Stream(60), _Stream(2000)
        self._last: int | None = None
        self.camera_is_silent = False  # scans then do not wait for it
        self.dropped: Counter[str] = Counter()  # scans, by reason
        self.without_image = 0
        self.frame = NO_IMAGE  # the last observation's, as the camera gave it

    def add_scan(self, stamp: int, scan: RawScan) -> None:
        if stamp == self._last or is_late(stamp, self._last):
            self.dropped[REPEATED] += 1
        elif stamp <= 0 and self._scans.stamps:
            self.dropped["its stamp is 0"] += 1
        else:
            self._scans.add(stamp, scan)

    def add_image(self, stamp: int, decode: Callable[[], np.ndarray]) -> None:
        """Most frames are never used, so `decode` is called only for one that is."""
        self._images.add(stamp, decode)
        self.camera_is_silent &= self._last is not None and stamp < self._last - _IMAGE_SKEW

    def add_odometry(self, stamp: int, pose: Sequence[float]) -> None:
        if np.isfinite(pose).all():
            self._odometry.add(stamp, np.array(pose))

    def ready(self, flush: bool = False) -> Iterator[tuple[int, Observation]]:
        """The observations that no later message could change or, with `flush`, all that are left."""
        while self._scans.stamps:
            stamp, scan = self._scans.stamps[0], self._scans.values[0]
            first, period = stamp + self._offset, median(self._periods or [0]) / SECOND
            last = first + round(sweep_time(scan, self._sweep, period) * SECOND)
            waits = self._with_camera and not self.camera_is_silent and not self._images.reached(first)
            waits &= not (self._live and self._odometry.reached(first + _IMAGE_WAIT))
            settled = self._odometry.reached(max(first, last)) and not waits
            if not (settled or flush or self._scans.stamps[-1] - max(stamp, first) > CLOCK_JUMP):
                return
            self._scans.drop(1)
            self._periods.append(stamp - (self._last or stamp))
            try:
                odom = self._odometry_at(first)
                began = self._odometry_if_known(last) if last != first else None
                swept_from = None if began is None else between(odom, began)
                rgb, taken = self._image_at(first)
                image_odom = self._odometry_if_known(taken) if taken != first else None
                observation = self.sensors.observe(rgb, scan, odom, swept_from, stamp / SECOND, image_odom)
            except InputError as error:
                self.dropped[str(error)] += 1
                continue
            self._last = stamp
            yield stamp, observation

    def _odometry_if_known(self, stamp: int) -> list[float] | None:
        try:
            return self._odometry_at(stamp)
        except InputError:  # the first or the last scan of a drive
            return None

    def _image_at(self, stamp: int) -> tuple[np.ndarray, int]:
        """With its own stamp."""
        if not self._with_camera:
            return NO_IMAGE, stamp
        nearest = min(self._images.around(stamp), key=lambda entry: abs(entry[0] - stamp), default=None)
        self.camera_is_silent = nearest is None or abs(nearest[0] - stamp) > _IMAGE_SKEW
        self.without_image += self.camera_is_silent
        self.frame = NO_IMAGE if nearest is None or self.camera_is_silent else nearest[1]()
        return self.frame, nearest[0] if nearest and not self.camera_is_silent else stamp

    def _odometry_at(self, stamp: int) -> list[float]:
        entries = self._odometry.around(stamp, keep=_ODOMETRY_GAP)
        if entries and entries[0][0] == stamp:
            return entries[0][1].tolist()
        if len(entries) < 2 or entries[0][0] > stamp or entries[1][0] - entries[0][0] > _ODOMETRY_GAP:
            apart = entries and min(abs(entry[0] - stamp) for entry in entries) > _OTHER_CLOCK
            raise InputError(
                "its stamp is over an hour from the odometry's" if apart else "no odometry around it"
            )
        (start, first), (end, second) = entries
        change = second - first
        change[2] = wrap(change[2])
        x, y, yaw = first + change * (stamp - start) / (end - start)
        return [x, y, float(wrap(yaw))]
