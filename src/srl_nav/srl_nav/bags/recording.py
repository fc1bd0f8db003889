"""A bag, and what its first minutes tell of the robot: its mountings, its clocks and its lidar's habits."""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from srl_nav.bags.bag import Bag
from srl_nav.bags.clocks import common_clocks
from srl_nav.bags.odometry import Reading, odometry_link, readings
from srl_nav.bags.timing import LARGEST_OFFSET, find_timing
from srl_nav.bags.topics import SensorTopics, Topic, topics_of
from srl_nav.bags.types import TRANSFORMS
from srl_nav.errors import InputError
from srl_nav.params.schema import RobotParams
from srl_nav.sensing.observation import Observation
from srl_nav.sensing.ros_fields import raw_scan, rgb_of, stamp_of
from srl_nav.sensing.scan import RawScan
from srl_nav.sensing.synchroniser import CLOCK_JUMP, SECOND, Synchroniser
from srl_nav.sensing.transforms import Transforms

_SCANS, _READINGS, _IMAGES, _TRANSFORMS = 1500, 8000, 20, 300  # that are surveyed
_LATE_IMAGES = 30.0  # s; a recorder across Wi-Fi can fall far behind a camera
_LONGEST_PERIOD = 2 * SECOND  # a longer pause is a gap, and does not count towards a topic's rate


class Recording:
    """Yields (stamp, observation), through the same synchroniser as the live preprocessor."""

    def __init__(self, bag: Bag, topics: SensorTopics, robot: RobotParams) -> None:
        self.bag, self.topics, self.robot = bag, topics, robot
        self.notes: list[str] = []
        self.rates: dict[Topic, float] = {}
        scans = self._first_scans()
        images = list(islice(bag.timed_messages(*topics.image), _IMAGES)) if topics.image else []
        tree = self._transforms()
        self._link = odometry_link(bag, topics.odom, tree, self._frame)
        odometry = list(islice(readings(bag, topics.odom, self._link), _READINGS))
        times = {topics.scan.name: _times(scans), topics.odom.name: [each[:2] for each in odometry]}
        times |= {topics.image.name: _times(images)} if topics.image else {}
        tolerances = dict.fromkeys(times, _LATE_IMAGES) | {topics.odom.name: LARGEST_OFFSET / 2}
        try:
            self._clocks, notes = common_clocks(times, tolerances)
            self.robot = tree.with_lidar(robot, self._frame, self._link[1])
            self.robot = (
                tree.with_camera(self.robot, images[0][1].header.frame_id, self._link[1])
                if images
                else self.robot
            )
        except InputError as error:
            raise InputError(f"{bag.path}: {error}") from None
        self.notes += notes
        self._no_echo = _no_echo_value([raw_scan(scan) for _, scan in scans])
        self._synchroniser = self._timed_synchroniser(scans, odometry)
        self.dropped = self._synchroniser.dropped
        bag.unreadable.clear()  # they will be counted again

    @property
    def without_image(self) -> int:
        return self._synchroniser.without_image

    def __iter__(self) -> Iterator[tuple[int, Observation]]:
        # Topics are merged by stamp: receive times may be zero, or on another clock.
        bag, (scan, odom, image), synchroniser, current = self.bag, self.topics, self._synchroniser, 0
        scans = (
            entry for entry in _stamped(bag.timed_messages(*scan)) if entry[2].header.frame_id == self._frame
        )
        streams = [
            self._ordered(scan, scans),
            self._ordered(odom, ((*each[:2], each.pose) for each in readings(bag, odom, self._link))),
        ]
        streams += [self._ordered(image, _stamped(bag.timed_messages(*image)))] if image else []
        for epoch, stamp, topic, value in heapq.merge(*streams, key=lambda entry: entry[:2]):
            if epoch > current:
                yield from synchroniser.ready(flush=True)
                current = epoch
            if topic == scan:
                synchroniser.add_scan(stamp, self._scan(value))
            elif topic == odom:
                synchroniser.add_odometry(stamp, value)
            else:
                synchroniser.add_image(stamp, partial(rgb_of, value))
            yield from synchroniser.ready()
        yield from synchroniser.ready(flush=True)

    def _first_scans(self) -> list[tuple[int, Any]]:
        name, scans = self.topics.scan.name, list(islice(self.bag.timed_messages(*self.topics.scan), _SCANS))
        if not scans:
            raise InputError(f"{self.bag.path}: no message on {name} can be read")
        self._frame, *others = Counter(scan.header.frame_id for _, scan in scans)
        if others:
            self.notes.append(
                f"{name} has two lidars, in the frames {self._frame} and {others[0]}; the first is used"
            )
        return [entry for entry in scans if entry[1].header.frame_id == self._frame]

    def _transforms(self) -> Transforms:
        """ROS 1 repeats fixed links on tf. The static ones are read last, and so count."""
        tree, prefix = Transforms(), self.topics.scan.name.rpartition("/")[0]
        topics = [
            each
            for each in topics_of(self.bag, *TRANSFORMS)
            if prefix.startswith(each.name.rpartition("/")[0])
        ]
        for topic in sorted(topics, key=lambda each: (each.name.endswith("static"), len(each.name))):
            for message in islice(self.bag.messages(*topic), _TRANSFORMS):
                for link in message.transforms:
                    tree.add(link)
        return tree

    def _timed_synchroniser(self, scans: list[tuple[int, Any]], odometry: list[Reading]) -> Synchroniser:
        ours, theirs = (self._clocks[topic.name] for topic in self.topics[:2] if topic)
        stamps = _until_set_back(np.array([ours.time(*each) for each in _times(scans)]))
        times = _until_set_back(np.array([theirs.time(*each[:2]) for each in odometry]))
        track = np.column_stack(
            [(times - stamps[0]) / SECOND, [each.pose for each in odometry[: len(times)]]]
        )
        track = track[np.isfinite(track).all(axis=1)]
        raw = [self._scan(scan) for _, scan in scans[: len(stamps)]]
        sweep, offset = find_timing(
            (stamps - stamps[0]) / SECOND, raw, track[np.argsort(track[:, 0])], self.robot
        )
        if (sweep, offset) != (self.robot.lidar_sweep, 0.0):
            self.notes.append(
                f"the scans agree best as {sweep} sweeps, taken {offset:+.2f} s from their stamps"
            )
        self.robot = self.robot.model_copy(update={"lidar_sweep": sweep})
        return Synchroniser(self.robot, self.topics.image is not None, round(offset * SECOND))

    def _scan(self, message: Any) -> RawScan:
        scan = raw_scan(message)
        return scan._replace(range_max=min(scan.range_max, self._no_echo))

    def _ordered(
        self, topic: Topic, entries: Iterable[tuple[int, int, Any]]
    ) -> Iterator[tuple[int, int, Topic, Any]]:
        """With the number of times that the clock has been set back, so that keys only ever grow."""
        epoch, previous, periods, span, clock = 0, None, 0, 0, self._clocks[topic.name]
        for received, stamp, value in entries:
            stamp = clock.time(received, stamp)
            if stamp <= 0 and previous:  # one unset stamp is not a clock jump
                continue
            if previous is not None:
                epoch += stamp < previous - CLOCK_JUMP
                if 0 < stamp - previous <= _LONGEST_PERIOD:
                    periods, span = periods + 1, span + stamp - previous
                    self.rates[topic] = periods * SECOND / span
            previous = stamp
            yield epoch, stamp, topic, value


def _stamped(messages: Iterable[tuple[int, Any]]) -> Iterator[tuple[int, int, Any]]:
    return ((received, stamp_of(message), message) for received, message in messages)


def _times(messages: Iterable[tuple[int, Any]]) -> list[tuple[int, int]]:
    return [entry[:2] for entry in _stamped(messages)]


def _until_set_back(stamps: np.ndarray) -> np.ndarray:
    return stamps[: 1 + np.append(np.diff(stamps) < -CLOCK_JUMP, True).argmax()]


def _no_echo_value(scans: list[RawScan]) -> float:
    """Some drivers report a lost beam as one long range that is not their `range_max`."""
    ranges = np.concatenate([scan.ranges for scan in scans])
    ranges = ranges[np.isfinite(ranges) & (ranges > 2.0)]
    values, counts = np.unique(
        ranges[ranges > 0.9 * np.quantile(np.append(ranges, 0), 0.999)], return_counts=True
    )
    second, most = np.sort(np.append(counts, (0, 0)))[-2:]
    return float(values[counts.argmax()]) if most > max(10 * second, len(scans)) else np.inf
