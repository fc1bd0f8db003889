"""From a recorded drive to a map: calibrate the wheels, follow each stretch, and join them."""

from collections.abc import Callable, Sequence

import numpy as np

from srl_nav.errors import FitError, InputError
from srl_nav.experience.drive import Drive
from srl_nav.geometry.poses import are_near, between, compose, from_frame, state_to_pose, wrap
from srl_nav.localization.localizer import Localizer
from srl_nav.mapping.odometry import fit_calibration, mounting_error
from srl_nav.mapping.slam import Slam
from srl_nav.params.schema import RobotParams
from srl_nav.sensing.observation import Observation
from srl_nav.sensing.scan import is_blind
from srl_nav.training.joining import DriveFollower, Mapped
from srl_nav.training.learners.base import Progress

_MIN_ROWS = 20
_CALIBRATION_ROWS, _TRIED_ROWS = 300, 3000
_MOUNTING_ERROR = 0.09  # m or rad
_CONSISTENT, _LEAST_USED = 0.6, 0.7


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
    calibration = _calibration([seen[row] for row in stretches[longest]], robot)
    follower = DriveFollower(drive._replace(observations=seen), Slam(robot.lidar, calibration), progress)
    for number in from_home or [longest]:
        follower.follow(stretches[number], np.zeros(3))
    follower.waiting += [
        rows for number, rows in enumerate(stretches) if number not in (from_home or [longest])
    ]
    follower.join_waiting(localizers_in)
    mapped = follower.mapped()
    if mapped.used < _LEAST_USED:
        causes = "; ".join(mapped.left_out[:3]) or "most scans do not line up with the one before"
        raise FitError(f"only {mapped.used:.0%} of the drive can be used: {causes}")
    return mapped


def frame_of(localizer: Localizer, drive: Drive, mapped: Mapped) -> np.ndarray | None:
    """Where on a new map an older one's home lies, if it does. Each keyframe that it places has a vote."""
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
        return None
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
    gaps = np.linalg.norm(reported - measured, axis=1)
    usual = gaps < 0.05 + 8 * np.median(
        gaps
    )  # a slip, or a reset of the odometry, says nothing of the wheels
    reported, measured = reported[usual], measured[usual]
    calibration, (turned, ahead) = fit_calibration(reported, measured), mounting_error(reported, measured)
    if np.median(fits) < _CONSISTENT:
        raise FitError(
            f"scans and odometry disagree: {np.median(fits):.0%} of echoes line up; is the room "
            "still, and is the lidar mounted as tf, or else robot.lidar_*, says?"
        )
    if abs(turned) > _MOUNTING_ERROR or calibration.diagonal().min() < 0.5:
        raise FitError("the scans do not move with the wheels; record tf_static, or set robot.lidar_*")
    if abs(ahead) > _MOUNTING_ERROR:
        raise FitError(f"the lidar seems to be at x = {robot.lidar_x + ahead:.2f} m; set robot.lidar_x")
    return calibration
