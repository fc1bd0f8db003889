"""From a recorded drive to a map: calibrate the wheels, follow each stretch, and join them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from srl_nav.errors import FitError, InputError
from srl_nav.experience.drive import Drive
from srl_nav.geometry.poses import are_near, between, compose, from_frame, state_to_pose, wrap
from srl_nav.localization.localizer import Localizer
from srl_nav.localization.placing import first_sure_pose
from srl_nav.mapping.map import Map
from srl_nav.mapping.odometry import fit_calibration, mounting_error
from srl_nav.mapping.slam import Slam
from srl_nav.params.schema import RobotParams
from srl_nav.sensing.observation import Observation
from srl_nav.sensing.scan import is_blind
from srl_nav.training.learners.base import Progress

_MIN_ROWS = 20
_CALIBRATION_ROWS, _TRIED_ROWS = 300, 3000
_MISSES = 5
_MOUNTING_ERROR = 0.09  # m or rad
_CONSISTENT, _LEAST_USED = 0.7, 0.5


class Mapped(NamedTuple):
    map: Map
    keyframes: list[Observation]
    used: float  # the share of the drive that was placed
    first: tuple[int, np.ndarray] | None  # the drive's first pose, as seen from a keyframe

    def first_pose(self) -> np.ndarray:
        if self.first is None:
            raise FitError(
                "home is the first bag's first pose, and that part of the drive cannot be joined to the rest"
            )
        return compose(self.map.poses[self.first[0]], self.first[1])

    def seen_from(self, home: np.ndarray) -> "Mapped":
        return self._replace(map=replace(self.map, poses=between(home, self.map.poses)))


def map_drive(
    drive: Drive,
    from_home: Sequence[int],
    robot: RobotParams,
    localizers_in: Callable[[Mapped], Callable[[], Localizer]],
    progress: Progress,
) -> Mapped:
    """`from_home` names the stretches that begin at home. With none, the longest fixes the frame."""
    seen = [observation.with_rays(robot) for observation in drive.observations]
    if len(seen) < _MIN_ROWS:
        raise FitError(
            f"the drive gives {len(seen)} observations; a fit needs {_MIN_ROWS}, so drive for longer"
        )
    if (blind := np.mean([is_blind(each.scan) for each in seen])) > 0.2:
        raise FitError(
            f"the lidar saw next to nothing for {blind:.0%} of the drive; close the room with walls"
        )
    stretches = drive.stretches()
    longest = max(from_home or range(len(stretches)), key=lambda number: len(stretches[number]))
    follower = _Follower(
        seen, Slam(robot.lidar, _calibration([seen[row] for row in stretches[longest]], robot)), progress
    )
    for number in from_home or [longest]:
        follower.follow(stretches[number], np.zeros(3))
    follower.waiting += [
        rows for number, rows in enumerate(stretches) if number not in (from_home or [longest])
    ]
    follower.join_waiting(localizers_in)
    mapped = follower.mapped()
    if mapped.used < _LEAST_USED:
        raise FitError(
            f"only {mapped.used:.0%} of the observations join up into one drive; the rest show another "
            "place, or one that looks like several"
        )
    return mapped


def frame_of(localizer: Localizer, drive: Drive, mapped: Mapped) -> np.ndarray:
    """Where on a new map the home of an older one lies. Each keyframe that the older places has a vote."""
    keys, pairs = {keyframe.stamp: key for key, keyframe in enumerate(mapped.keyframes)}, []
    for observation in drive.observations[:_TRIED_ROWS]:
        estimate, key = localizer.update(observation), keys.get(observation.stamp)
        if (
            not estimate.trouble
            and key is not None
            and np.array_equal(observation.odom, mapped.keyframes[key].odom)
        ):
            pairs.append((mapped.map.poses[key], state_to_pose(estimate.state)))
    ours, theirs = np.reshape(pairs[:: 1 + len(pairs) // 500], (-1, 2, 3)).transpose(1, 0, 2)
    homes = compose(ours, between(theirs, np.zeros(3)))
    agree = are_near(homes[:, None], homes)
    if agree.sum(axis=1).max(initial=0) < max(0.6 * len(homes), 10):
        raise FitError(
            "--like: its model cannot place this drive; it is another room, or too much has changed"
        )
    best = agree.sum(axis=1).argmax()
    yaw = homes[best, 2] + np.median(wrap(homes[agree[best], 2] - homes[best, 2]))
    return np.append(np.median((ours[:, :2] - from_frame((0, 0, yaw), theirs))[agree[best]], axis=0), yaw)


def share_placed(localizer: Localizer, drive: Drive) -> float:
    """How much of a drive's scans a map explains. It fails if the drive is from elsewhere."""
    fits = [localizer.update(observation) and localizer.fit for observation in drive.observations[:300]]
    explained, through = np.mean(fits, axis=0)
    if explained < 0.6 or through > 0.1:
        raise InputError(f"the map explains {explained:.0%} of the drive's scans: is it another room?")
    return float(explained)


def _calibration(stretch: list[Observation], robot: RobotParams) -> np.ndarray:
    slam, fits = Slam(robot.lidar), []
    steps: list[tuple[np.ndarray, np.ndarray]] = []
    for earlier, later in zip([stretch[0], *stretch], stretch[:_CALIBRATION_ROWS], strict=False):
        pose, corrections = slam.pose, slam.corrections
        placed = slam.add(later)
        if not placed and len(steps) >= _MIN_ROWS:  # it may have been carried
            break
        if placed and slam.corrections == corrections:
            steps.append((between(earlier.odom, later.odom), between(pose, slam.pose)))
        fits.append(slam.fit)
    reported, measured = np.reshape(steps, (-1, 2, 3)).transpose(1, 0, 2)
    calibration, (turned, ahead) = fit_calibration(reported, measured), mounting_error(reported, measured)
    if np.median(fits) < _CONSISTENT:
        raise FitError(
            f"scans and odometry disagree: {np.median(fits):.0%} of echoes line up; does the lidar face "
            "forward at robot.lidar_x, and is the room still?"
        )
    if abs(turned) > _MOUNTING_ERROR or calibration.diagonal().min() < 0.5:
        raise FitError("the scans do not move as the wheels say; the lidar must face forward, and be upright")
    if abs(ahead) > _MOUNTING_ERROR:
        raise FitError(f"the lidar seems to be at x = {robot.lidar_x + ahead:.2f} m; set robot.lidar_x")
    return calibration


class _Follower:
    def __init__(self, seen: list[Observation], slam: Slam, progress: Progress) -> None:
        self._seen, self._slam, self._progress = seen, slam, progress
        self._placed = np.zeros(len(seen), bool)
        self._first: tuple[int, np.ndarray] | None = None
        self.waiting: list[np.ndarray] = []  # stretches whose start is unknown

    def follow(self, rows: np.ndarray, start: np.ndarray) -> None:
        """Place rows until the scans stop fitting, as they do when the robot is picked up and moved."""
        slam, misses = self._slam, 0
        slam.start(start)
        for index, row in enumerate(rows):
            self._placed[row] = slam.add(self._seen[row])
            misses = 0 if self._placed[row] else misses + 1
            if misses == _MISSES:
                self.waiting.append(np.sort(rows[index - misses + 1 :]))
                return
            if row == 0 and self._placed[row]:
                self._first = len(slam.keyframes) - 1, between(slam.graph.poses[-1], slam.pose)
            if row % 50 == 0:
                self._progress("Mapping", float(self._placed.mean()))

    def join_waiting(self, localizers_in: Callable[[Mapped], Callable[[], Localizer]]) -> None:
        """Each stretch that joins shows more of the place, which may let another join."""
        placed = 0
        while self.waiting and self._placed.sum() > placed:
            placed, new_localizer = self._placed.sum(), localizers_in(self.mapped())
            stretches, self.waiting = self.waiting, []
            for rows in stretches:
                if found := first_sure_pose(new_localizer(), [self._seen[row] for row in rows]):
                    self.follow(rows[found[0] :: -1], found[1])
                    self.follow(rows[found[0] + 1 :], compose(found[1], self._step_after(rows, found[0])))
                else:
                    self.waiting.append(rows)

    def mapped(self) -> Mapped:
        return Mapped(
            self._slam.finish(), list(self._slam.keyframes), float(self._placed.mean()), self._first
        )

    def _step_after(self, rows: np.ndarray, index: int) -> np.ndarray:
        return between(self._seen[rows[index]].odom, self._seen[rows[min(index + 1, len(rows) - 1)]].odom)
