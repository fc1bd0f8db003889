"""Steadies the encoder's pose with odometry, and knows when it does not know."""

from typing import NamedTuple

import numpy as np

from srl_nav.geometry.poses import are_near, pose_to_state, state_to_pose, wrap
from srl_nav.mapping.map import Room
from srl_nav.mapping.occupancy import OccupancyGrid
from srl_nav.mapping.odometry import MatchedOdometry
from srl_nav.representation.encoder import Estimate, Tracker
from srl_nav.sensing.image import is_dark
from srl_nav.sensing.observation import Observation
from srl_nav.sensing.scan import is_blind

_GOOD_FIT = 0.65  # a moved chair or a visitor leaves at least this share of a scan explained
_POOR_FIT = 0.4
_SURE = -1.5  # a doubt of 18%
_DISSENT_LIMIT = 3
_PATIENCE = 3  # updates to drive on odometry alone


class PoseEstimate(NamedTuple):
    """Where one observation says the robot is."""

    pose: np.ndarray
    fit: float
    sure: bool


def settle(output: np.ndarray, scan: np.ndarray, survey: OccupancyGrid) -> PoseEstimate:
    guess = state_to_pose(output[:4])
    pose, fit = survey.settle(guess, scan)
    return PoseEstimate(pose, fit, bool(output[4] < _SURE and fit >= _GOOD_FIT and are_near(guess, pose)))


class PoseTracker(Tracker):
    def __init__(
        self, room: Room, calibration: np.ndarray, uses_camera: bool, previous: Tracker | None = None
    ) -> None:
        self._room, self._calibration, self._uses_camera = room, calibration, uses_camera
        self._odometry: MatchedOdometry | None = None
        if isinstance(previous, PoseTracker) and previous._odometry:
            self._odometry = previous._odometry
            self._odometry.calibration = calibration
        self._dissent = 0
        self._unconfirmed = 0
        self.look_again()

    def look_again(self) -> None:
        self._turned_while_lost = 0.0
        self._last_yaw: float | None = None

    def update(self, observation: Observation, output: np.ndarray) -> Estimate:
        room, scan = self._room, observation.scan
        if self._odometry:
            self._odometry.advance(observation.odom, scan, room.survey)
        if is_blind(scan):
            self._unconfirmed += 1
            if self._odometry and self._unconfirmed <= _PATIENCE:
                pose = self._odometry.pose
                return Estimate(pose_to_state(pose), room.scans_at(pose[None])[0])
            return Estimate(output[:4], scan, "the lidar shows nothing", blind=True)
        self._consult(observation, output)
        if self._odometry:
            self._unconfirmed = self._unconfirmed + 1 if self._odometry.fit < _POOR_FIT else 0
            if self._unconfirmed <= _PATIENCE:
                self.look_again()
                return Estimate(pose_to_state(self._odometry.pose), scan)
            self._odometry = None
        return self._lost(observation, output)

    def _lost(self, observation: Observation, output: np.ndarray) -> Estimate:
        """Look around, but do not go on circling."""
        yaw = float(observation.odom[2])
        self._turned_while_lost += 0.0 if self._last_yaw is None else abs(float(wrap(yaw - self._last_yaw)))
        self._last_yaw = yaw
        trouble, turns = "the view matches no one place in the known room", 2.0
        if self._uses_camera and is_dark(observation.image):
            trouble, turns = "the camera shows nothing, and the lidar alone matches no one place", 0.8
        return Estimate(output[:4], observation.scan, trouble, self._turned_while_lost > turns * 2 * np.pi)

    def _consult(self, observation: Observation, output: np.ndarray) -> None:
        """Let the encoder start the track, or overrule it if it is sure and keeps disagreeing."""
        track = self._odometry
        if track and track.fit >= _GOOD_FIT and are_near(track.pose, state_to_pose(output[:4])):
            self._dissent = 0
            return
        estimate = settle(output, observation.scan, self._room.survey)
        if not estimate.sure or (track and estimate.fit < track.fit - 0.05):
            return
        self._dissent += 1
        if track is None or estimate.fit > track.fit + 0.2 or self._dissent >= _DISSENT_LIMIT:
            self._odometry = MatchedOdometry(estimate.pose, observation.odom, self._calibration)
            self._odometry.fit, self._dissent = estimate.fit, 0
