"""Gathers bags into one drive, cut wherever odometry cannot be trusted to connect two observations."""

import math
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from srl_nav.bags.bag import Bag
from srl_nav.bags.observations import ObservationStream
from srl_nav.bags.topics import SensorTopics, TopicChoice, find_sensors
from srl_nav.errors import InputError
from srl_nav.experience.drive import Drive
from srl_nav.params.schema import Params, RobotParams
from srl_nav.sensing.observation import Observation
from srl_nav.sensing.scan import is_blind
from srl_nav.sensing.synchroniser import SECOND

MAX_ROWS = 100_000  # over ten hours of driving
_GAP = 1.5  # s
_KEEP_DISTANCE, _KEEP_TURN = 0.06, 0.12  # observations closer than this to the last one add nothing


def read_drive(
    bags: Sequence[Bag], params: Params, choice: TopicChoice, say: Callable[[str], None] = print
) -> Drive:
    topics = [find_sensors(bag, choice, "camera" in params.representation.sensors) for bag in bags]
    reader = DriveReader(params.robot, say)
    for bag, sensors in zip(bags, topics, strict=True):
        reader.read(bag, sensors)
    return reader.drive()


class DriveReader:
    def __init__(self, robot: RobotParams, say: Callable[[str], None]) -> None:
        self._robot, self._say = robot, say
        self._rows: list[Observation] = []
        self._stretch: list[int] = []

    def drive(self) -> Drive:
        return Drive(self._rows, np.array(self._stretch))

    def read(self, bag: Bag, topics: SensorTopics) -> None:
        """Add a bag, and say what it held."""
        stream, first_row = ObservationStream(bag, topics, self._robot), len(self._stretch)
        breaks: Counter[str] = Counter()
        previous, seconds, metres, is_cut = None, 0.0, 0.0, True
        for stamp, observation in stream:
            if is_blind(observation.scan):
                stream.dropped["no echoes"] += 1
                continue
            if previous:
                elapsed, (distance, turn) = (
                    (stamp - previous[0]) / SECOND,
                    _gap(previous[1].odom, observation.odom),
                )
                if reason := self._break(elapsed, distance, turn, observation.scan - previous[1].scan):
                    breaks[reason], is_cut = breaks[reason] + 1, True
                else:
                    seconds, metres = seconds + elapsed, metres + distance
            previous = stamp, observation
            if is_cut or self._has_moved(observation.odom):
                self._keep(observation, is_cut)
                is_cut = False
        kept = len(self._stretch) - first_row
        if previous is None:
            raise InputError(
                f"{bag.path}: no usable scan; dropped: {_listed(stream.dropped) or 'unreadable'}"
            )
        if metres < 0.5:
            raise InputError(
                f"{bag.path}: the robot drove only {metres:.2f} m; record it driving around the room"
            )
        self._say(
            f"{bag.path}: {seconds / 60:.1f} minutes, {metres:.1f} m driven, {kept:,} distinct observations"
        )
        for topic in filter(None, topics):
            self._say(
                f"  {topic.name}: {bag.counts[topic]:,} {topic.kind} at {stream.rates.get(topic, 0):.1f} Hz"
            )
        for title, counts in (
            ("scans dropped", stream.dropped),
            ("unreadable", bag.unreadable),
            ("cut at", breaks),
        ):
            if counts:
                self._say(f"  {title}: {_listed(counts)}")
        for note in bag.notes:
            self._say(f"  {note}")

    def _break(self, elapsed: float, distance: float, turn: float, scan_change: np.ndarray) -> str:
        if elapsed < 0:
            return "a clock jump"
        if elapsed > _GAP:
            return "a gap"
        if distance < 0.01 and turn < 0.02 and np.median(np.abs(scan_change)) > 0.1:
            return "a move that the wheels did not make"
        too_far = distance > 0.05 + 2 * self._robot.max_speed * elapsed
        return (
            "an odometry reset" if too_far or turn > 0.1 + 1.5 * self._robot.max_turn_rate * elapsed else ""
        )

    def _has_moved(self, odom: np.ndarray) -> bool:
        distance, turn = _gap(self._rows[-1].odom, odom)
        return distance >= _KEEP_DISTANCE or turn >= _KEEP_TURN

    def _keep(self, observation: Observation, is_cut: bool) -> None:
        row = len(self._stretch)
        if row == MAX_ROWS:
            raise InputError(
                f"the bags hold over {MAX_ROWS:,} distinct observations, the limit; give fewer splits"
            )
        self._rows.append(observation._replace(image=observation.image.copy()))
        self._stretch.append(self._stretch[-1] + is_cut if row else 0)


def _gap(first: np.ndarray, second: np.ndarray) -> tuple[float, float]:
    dx, dy, turn = (second - first).tolist()
    return math.hypot(dx, dy), abs(math.remainder(turn, math.tau))


def _listed(counts: Counter[str]) -> str:
    return ", ".join(f"{reason} ({count:,})" for reason, count in counts.most_common(5))
