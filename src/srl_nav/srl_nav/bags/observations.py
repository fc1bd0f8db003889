"""Streams a bag's observations, through the same synchroniser as the live preprocessor."""

import heapq
from collections.abc import Iterator
from functools import partial
from typing import Any

from srl_nav.bags.bag import Bag
from srl_nav.bags.topics import SensorTopics, Topic
from srl_nav.params.schema import RobotParams
from srl_nav.sensing.observation import Observation
from srl_nav.sensing.ros_fields import planar_pose, raw_scan, rgb_of, stamp_of
from srl_nav.sensing.synchroniser import CLOCK_JUMP, SECOND, Synchroniser

_LONGEST_PERIOD = 2 * SECOND  # a longer pause is a gap, and does not count towards a topic's rate


class ObservationStream:
    """Yields (stamp, observation). Afterwards it can say what it read and dropped."""

    def __init__(self, bag: Bag, topics: SensorTopics, robot: RobotParams) -> None:
        self._bag, self._topics = bag, topics
        self._synchroniser = Synchroniser(robot, with_camera=topics.image is not None)
        self.dropped = self._synchroniser.dropped
        self.rates: dict[Topic, float] = {}

    def __iter__(self) -> Iterator[tuple[int, Observation]]:
        # Topics are merged by header stamp: receive times may be zero, or on another clock.
        streams = [self._stamped(topic) for topic in self._topics if topic]
        synchroniser, current = self._synchroniser, 0
        for epoch, stamp, topic, message in heapq.merge(*streams, key=lambda entry: entry[:2]):
            if epoch > current:
                yield from synchroniser.ready(flush=True)
                current = epoch
            if topic == self._topics.scan:
                synchroniser.add_scan(stamp, raw_scan(message))
            elif topic == self._topics.odom:
                synchroniser.add_odometry(stamp, planar_pose(message.pose.pose))
            else:
                synchroniser.add_image(stamp, partial(rgb_of, message))
            yield from synchroniser.ready()
        yield from synchroniser.ready(flush=True)

    def _stamped(self, topic: Topic) -> Iterator[tuple[int, int, Topic, Any]]:
        """With the number of times that the clock has been set back, so that keys only ever grow."""
        epoch, previous, periods, span = 0, None, 0, 0
        for message in self._bag.messages(*topic):
            stamp = stamp_of(message)
            if stamp <= 0 and previous:  # one unset stamp is not a clock jump
                continue
            if previous is not None:
                epoch += stamp < previous - CLOCK_JUMP
                if 0 < stamp - previous <= _LONGEST_PERIOD:
                    periods, span = periods + 1, span + stamp - previous
                    self.rates[topic] = periods * SECOND / span
            previous = stamp
            yield epoch, stamp, topic, message
