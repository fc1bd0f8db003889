"""Follows a drive's stretches into one map, and joins those whose start is unknown."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from srl_nav.errors import FitError
from srl_nav.experience.drive import Drive
from srl_nav.geometry.poses import between, compose
from srl_nav.localization.localizer import Localizer
from srl_nav.localization.placing import first_sure_pose
from srl_nav.mapping.map import Map
from srl_nav.mapping.slam import Slam
from srl_nav.sensing.observation import Observation
from srl_nav.training.learners.base import Progress

_MISSES = 5  # scans in a row that fit nowhere near


class Mapped(NamedTuple):
    map: Map
    keyframes: list[Observation]
    used: float  # the share of the drive that was placed
    anchors: dict[int, tuple[int, np.ndarray]]  # for each placed row a keyframe, and its pose from there
    left_out: tuple[str, ...] = ()  # each stretch that is, and why

    def first_pose(self) -> np.ndarray:
        if 0 not in self.anchors:
            cause = next(iter(self.left_out), "its scan cannot be placed")
            raise FitError(f"home is the first bag's first pose, but {cause}; put another bag first")
        return self.pose_of(0)

    def pose_of(self, row: int) -> np.ndarray:
        key, offset = self.anchors[row]
        return compose(self.map.poses[key], offset)

    def seen_from(self, home: np.ndarray) -> "Mapped":
        return self._replace(map=replace(self.map, poses=between(home, self.map.poses)))


class DriveFollower:
    def __init__(self, drive: Drive, slam: Slam, progress: Progress) -> None:
        self._drive, self._seen, self._slam, self._progress = drive, drive.observations, slam, progress
        self._anchors: dict[int, tuple[int, np.ndarray]] = {}
        self._causes: dict[int, str] = {}  # why a stretch does not join, by its first row
        self.waiting: list[np.ndarray] = []  # stretches whose start is unknown

    def follow(self, rows: np.ndarray, start: np.ndarray) -> None:
        """Place rows until the scans stop fitting, as they do when the robot is picked up and moved."""
        slam, misses = self._slam, 0
        slam.start(start)
        for index, row in enumerate(rows.tolist()):
            misses = 0 if slam.add(self._seen[row]) else misses + 1
            if not misses:
                self._anchors[row] = slam.anchor()
            elif misses == _MISSES:
                self.waiting.append(np.sort(rows[index - misses + 1 :]))
                return
            if row % 50 == 0:
                self._progress("Mapping", len(self._anchors) / len(self._seen))

    def join_waiting(self, localizers_in: Callable[[Mapped], Callable[[], Localizer]]) -> None:
        """Each stretch that joins shows more of the place, which may let another join."""
        placed = 0
        while self.waiting and len(self._anchors) > placed:
            while sum(map(self._resumed, self._take_waiting())):
                pass
            placed = len(self._anchors)
            new_localizer = localizers_in(self.mapped()) if self.waiting else None
            for rows in self._take_waiting():
                assert new_localizer
                found = first_sure_pose(new_localizer(), [self._seen[row] for row in rows])
                if isinstance(found, str):
                    self._causes[rows[0]] = found
                    self.waiting.append(rows)
                    continue
                index, pose = found
                self.follow(rows[index::-1], pose)
                if len(later := rows[index + 1 :]):
                    self.follow(later, self._beside(rows[index], later[0]))

    def mapped(self) -> Mapped:
        used = self._drive.share_read * len(self._anchors) / len(self._seen)
        left_out = tuple(self._named(rows) for rows in sorted(self.waiting, key=lambda rows: rows[0]))
        return Mapped(self._slam.finish(), list(self._slam.keyframes), used, dict(self._anchors), left_out)

    def _take_waiting(self) -> list[np.ndarray]:
        stretches, self.waiting = self.waiting, []
        return stretches

    def _resumed(self, rows: np.ndarray) -> bool:
        """After a gap or a reset, a robot is mostly where it was, or where its wheels say."""
        names, stretch = self._drive.names, self._drive.stretch
        for run, beside in ((rows, rows[0] - 1), (rows[::-1], rows[-1] + 1)):
            if beside in self._anchors and names and names[stretch[beside]] == names[stretch[run[0]]]:
                for guess in (self._beside(beside, run[0]), self._beside(beside, beside)):
                    if (pose := self._slam.confirmed(self._seen[run[0]], guess)) is not None:
                        self.follow(run, pose)
                        return True
        self.waiting.append(rows)
        return False

    def _beside(self, placed: int, row: int) -> np.ndarray:
        """A row's pose by odometry, from one that has been placed."""
        key, offset = self._anchors[placed]
        return compose(
            compose(self._slam.graph.poses[key], offset),
            between(self._seen[placed].odom, self._seen[row].odom),
        )

    def _named(self, rows: np.ndarray) -> str:
        drive, stretch = self._drive, self._drive.stretch[rows[0]]
        name = drive.names[stretch] if drive.names else "the drive"
        start = self._seen[
            np.searchsorted(drive.stretch, drive.names.index(name) if drive.names else 0)
        ].stamp
        since, until = (self._seen[row].stamp - start for row in rows[[0, -1]])
        cause = self._causes.get(rows[0], "it does not line up")
        return f"{name} from {since:.0f} to {until:.0f} s is left out, as {cause}"
