"""Steadies the encoder's pose with odometry, and knows when it does not know."""

from typing import NamedTuple, Protocol

import numpy as np

from srl_nav.experience.odometry import MatchedOdometry
from srl_nav.experience.room import Room
from srl_nav.experience.survey import Survey
from srl_nav.geometry import between, pose_to_state, state_to_pose
from srl_nav.representation.encoder import Estimate, Tracker
from srl_nav.sensing.observation import Observation
from srl_nav.sensing.scan import is_blind

NEAR_POSITION, NEAR_HEADING = 0.35, 0.35  # within this, matching the scan finds the exact pose
_GOOD_FIT = 0.65  # a moved chair or a visitor leaves at least this share of a scan explained
_POOR_FIT = 0.4
_SURE = -1.5  # a doubt of 18%
_DISSENT_LIMIT = 3
_PATIENCE = 3  # updates to drive on odometry alone


class Sighting(NamedTuple):
    """Where one observation says the robot is."""

    pose: np.ndarray
    fit: float
    sure: bool


def settle(output: np.ndarray, scan: np.ndarray, survey: Survey) -> Sighting:
    guess = state_to_pose(output[:4])
    pose, fit = survey.match(guess, scan, np.array([0.2, 0.2, 0.2]), rounds=9)
    return Sighting(pose, fit, bool(output[4] < _SURE and fit >= _GOOD_FIT and are_near(guess, pose)))


def are_near(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    gap = between(first, second)
    return (np.hypot(gap[..., 0], gap[..., 1]) < NEAR_POSITION) & (np.abs(gap[..., 2]) < NEAR_HEADING)


class _Source(Protocol):
    room: Room
    calibration: np.ndarray


class PoseTracker(Tracker):
    """It reads the encoder anew at each update, so the pose carries over when the model changes."""

    def __init__(self, encoder: _Source) -> None:
        self._encoder = encoder
        self._odometry: MatchedOdometry | None = None
        self._dissent = 0
        self._unconfirmed = 0

    def update(self, observation: Observation, output: np.ndarray) -> Estimate:
        room, scan = self._encoder.room, observation.scan
        if self._odometry:
            self._odometry.calibration = self._encoder.calibration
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
                return Estimate(pose_to_state(self._odometry.pose), scan)
            self._odometry = None
        return Estimate(output[:4], scan, "the view matches no one place in the known room")

    def _consult(self, observation: Observation, output: np.ndarray) -> None:
        """Let the encoder start the track, or overrule it if it is sure and keeps disagreeing."""
        track = self._odometry
        if track and track.fit >= _GOOD_FIT and are_near(track.pose, state_to_pose(output[:4])):
            self._dissent = 0
            return
        sighting = settle(output, observation.scan, self._encoder.room.survey)
        if not sighting.sure or (track and sighting.fit < track.fit - 0.05):
            return
        self._dissent += 1
        if track is None or sighting.fit > track.fit + 0.2 or self._dissent >= _DISSENT_LIMIT:
            self._odometry = MatchedOdometry(sighting.pose, observation.odom, self._encoder.calibration)
            self._odometry.fit, self._dissent = sighting.fit, 0
