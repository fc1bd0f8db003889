"""Gathers bags into one drive, cut wherever odometry cannot be trusted to connect two observations."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from srl_nav.bags.bag import Bag
from srl_nav.bags.recording import Recording
from srl_nav.bags.topics import TopicChoice, find_sensors
from srl_nav.errors import InputError
from srl_nav.experience.drive import Drive, as_kept
from srl_nav.params.schema import Params
from srl_nav.sensing.observation import Observation
from srl_nav.sensing.scan import is_blind
from srl_nav.sensing.synchroniser import REPEATED, SECOND

MAX_ROWS = 100_000  # over ten hours of driving
_GAP = 1.5  # s, or three scans if that is longer
_LEAST_READ = 0.7
_FASTEST = 10.0  # m/s; a smaller jump of the odometry shows when the scans are matched
_KEEP_DISTANCE, _KEEP_TURN = 0.06, 0.12  # observations closer than this to the last one add nothing


def read_drive(
    bags: Sequence[Bag],
    params: Params,
    choice: TopicChoice,
    say: Callable[[str], None] = print,
    every: float = 0.0,
    progress: Callable[[str, float], None] = lambda stage, share: None,
) -> Drive:
    """The drive's robot is that of the first bag. With `every`, rows are that many seconds apart."""
    topics = [find_sensors(bag, choice, "camera" in params.representation.sensors) for bag in bags]
    recordings = [Recording(bag, sensors, params.robot) for bag, sensors in zip(bags, topics, strict=True)]
    reader = _DriveReader(say, every)
    for recording in recordings:
        reader.read(recording, partial(progress, f"Reading {recording.bag.path.name}"))
    return Drive(
        reader.rows, np.array(reader.stretch), recordings[0].robot, tuple(reader.names), reader.share_read
    )


class _DriveReader:
    def __init__(self, say: Callable[[str], None], every: float) -> None:
        self._every = every
        self._say, self._read, self._lost = say, 0, Counter[str]()
        self.rows: list[Observation] = []
        self.stretch: list[int] = []
        self.names: list[str] = []  # of each stretch's bag

    @property
    def share_read(self) -> float:
        return self._read / (self._read + self._lost.total())

    def read(self, stream: Recording, progress: Callable[[float], None]) -> None:
        """Add a bag, and say what it held."""
        bag, first_row, read = stream.bag, len(self.stretch), 0
        breaks: Counter[str] = Counter()
        previous, seconds, metres, is_cut = None, 0.0, 0.0, True
        for stamp, observation in stream:
            progress(read / bag.counts[stream.topics.scan])
            if previous:
                elapsed, (distance, turn) = (
                    (stamp - previous[0]) / SECOND,
                    _gap(previous[1].odom, observation.odom),
                )
                if reason := _break(
                    elapsed,
                    stream.rates.get(stream.topics.scan, 5.0),
                    distance,
                    turn,
                    observation.scan - previous[1].scan,
                ):
                    breaks[reason], is_cut = breaks[reason] + 1, True
                else:
                    seconds, metres = seconds + elapsed, metres + distance
            previous, read = (stamp, observation), read + (not (blind := is_blind(observation.scan)))
            if blind:  # odometry carries the drive across open space
                stream.dropped["no echoes"] += 1
            elif is_cut or self._is_due(observation):
                self._keep(observation, is_cut)
                self.names += is_cut * [str(bag.path)]
                is_cut = False
        kept = len(self.stretch) - first_row
        lost = stream.dropped + Counter(unreadable=bag.unreadable[stream.topics.scan.name])
        del lost[REPEATED]
        self._read, self._lost = self._read + read, self._lost + lost
        if 0 < read < _LEAST_READ * (read + lost.total()):
            raise InputError(f"{bag.path}: only {read:,} scans can be used; dropped: {_listed(lost)}")
        if not read:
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
        for topic in filter(None, stream.topics):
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
        if stream.without_image:
            self._say(f"  {stream.without_image:,} scans have no image")
        for note in (*stream.notes, *bag.notes):
            self._say(f"  {note}")

    def _is_due(self, observation: Observation) -> bool:
        if self._every:
            return observation.stamp - self.rows[-1].stamp > 0.85 * self._every
        distance, turn = _gap(self.rows[-1].odom, observation.odom)
        return distance >= _KEEP_DISTANCE or turn >= _KEEP_TURN

    def _keep(self, observation: Observation, is_cut: bool) -> None:
        row = len(self.stretch)
        if row == MAX_ROWS:
            raise InputError(
                f"the bags hold over {MAX_ROWS:,} distinct observations, the limit; give fewer splits"
            )
        self.rows.append(as_kept(observation, row)._replace(image=observation.image.copy()))
        self.stretch.append(self.stretch[-1] + is_cut if row else 0)


def _break(elapsed: float, rate: float, distance: float, turn: float, scan_change: np.ndarray) -> str:
    if elapsed < 0:
        return "a clock jump"
    if elapsed > max(_GAP, 3 / rate):
        return "a gap"
    if distance < 0.01 and turn < 0.02 and np.median(np.abs(scan_change)) > 0.1:
        return "a move that the wheels did not make"
    return "an odometry reset" if distance > 0.5 + _FASTEST * elapsed else ""


def _gap(first: np.ndarray, second: np.ndarray) -> tuple[float, float]:
    dx, dy, turn = (second - first).tolist()
    return math.hypot(dx, dy), abs(math.remainder(turn, math.tau))


def _listed(counts: Counter[str]) -> str:
    return ", ".join(f"{reason} ({count:,})" for reason, count in counts.most_common(5))
