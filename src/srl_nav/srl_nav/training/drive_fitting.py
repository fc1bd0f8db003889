"""From a drive to an agent: sharpen the odometry, fit the encoder, practise."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from srl_nav.errors import FitError, InputError
from srl_nav.experience.drive import Drive
from srl_nav.localization.pose_encoder import PoseEncoder
from srl_nav.mapping.map import Room
from srl_nav.mapping.occupancy import OccupancyGrid
from srl_nav.mapping.slam import sharpen
from srl_nav.navigation.agent import Agent
from srl_nav.policy.goal_policy import GoalPolicy
from srl_nav.policy.practice import Practice
from srl_nav.sensing.scan import is_blind
from srl_nav.training.learners.base import Progress
from srl_nav.training.motion_fitting import MIN_ROWS, MotionFitter

_CONSISTENT = 0.7
_VIEWS_TRIED = 400


class DriveFitter:
    """Trains one agent in place, as often as its drive grows."""

    def __init__(self, agent: Agent, rng: np.random.Generator, progress: Progress) -> None:
        assert isinstance(agent.policy, GoalPolicy)
        self._encoder, self._policy, self._params = agent.encoder, agent.policy, agent.params
        self._rng, self._progress = rng, progress
        self.practice = Practice(agent.policy, agent.params, rng)
        self.variables = list(self.practice.variables)
        if isinstance(agent.encoder, PoseEncoder):
            self._motion = MotionFitter(agent.encoder, agent.params)
            self.variables += self._motion.variables

    def keep_encoder(self, drive: Drive) -> tuple[np.ndarray, float]:
        """Give the policy the encoder's room. Returns poses from the drive, and the share of views placed."""
        assert isinstance(self._encoder, PoseEncoder)
        views = drive.observations.take(self._rng.integers(len(drive.stretch), size=_VIEWS_TRIED))
        poses = np.array([estimate.pose for estimate in self._encoder.estimates(views) if estimate.sure])
        placed = len(poses) / _VIEWS_TRIED
        if placed < 0.15:
            raise InputError(f"the encoder places {placed:.0%} of the drive's views: is it another room?")
        self._policy.set_room(self._encoder.room)
        return poses, placed

    def fit_encoder(
        self, drive: Drive, starts: Mapping[int, np.ndarray], effort: float = 1.0
    ) -> dict[str, float]:
        """`starts` holds the first poses that are known, by stretch. The policy gets the new room too."""
        seen, robot = drive.observations, self._params.robot
        if len(seen.scan) < MIN_ROWS:
            raise FitError(
                f"the drive gives {len(seen.scan)} observations; a fit needs {MIN_ROWS}, so drive for longer"
            )
        blind = np.mean([is_blind(scan) for scan in seen.scan])
        if blind > 0.2:
            raise FitError(
                f"the lidar saw next to nothing for {blind:.0%} of the drive; close the room with walls"
            )
        if not isinstance(self._encoder, PoseEncoder):
            assert seen.true_pose is not None
            survey = OccupancyGrid(robot.lidar_x)
            for pose, scan in zip(seen.true_pose, seen.scan, strict=True):
                survey.add(pose, scan)
            self._policy.set_room(Room(survey, robot.radius))
            return {}
        track = sharpen(drive, starts, robot.lidar_x, partial(self._progress, "Matching scans"))
        if len(track.rows) < MIN_ROWS:
            raise FitError(
                f"only {len(track.rows)} observations join up into one drive; a fit needs {MIN_ROWS}"
            )
        if track.fit < _CONSISTENT:
            raise FitError(
                f"scans and odometry disagree: {track.fit:.0%} of echoes line up; does the lidar face "
                "forward at robot.lidar_x, and is the room still?"
            )
        self._encoder.room, self._encoder.calibration = Room(track.survey, robot.radius), track.calibration
        self._policy.set_room(self._encoder.room)
        batches = max(1, round(effort * self._params.motion.batches))
        report = self._motion.fit(
            seen,
            track,
            batches,
            self._rng,
            partial(self._progress, "Fitting the encoder"),
        )
        return report | {"scan_fit": track.fit, "used": len(track.rows) / len(seen.scan)}

    def fit_policy(self, effort: float = 1.0) -> dict[str, float]:
        updates = max(1, round(effort * self._params.practice.updates))
        return {"q_loss": self.practice.run(updates, partial(self._progress, "Practising"))}
