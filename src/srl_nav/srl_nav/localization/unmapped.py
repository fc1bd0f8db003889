"""Poses that need no stored map."""

import numpy as np

from srl_nav.geometry.poses import pose_to_state
from srl_nav.mapping.slam import Slam
from srl_nav.params.schema import RobotParams
from srl_nav.representation.encoder import BLIND, Estimate, GroundTruth
from srl_nav.sensing.observation import Observation
from srl_nav.sensing.scan import is_blind


class ScanOdometry:
    """The pose since the start, from matching each scan to those before."""

    def __init__(self, robot: RobotParams) -> None:
        self._robot = robot
        self.set_pose(np.zeros(3))

    def set_pose(self, pose: np.ndarray) -> None:
        self._slam = Slam(self._robot.lidar)
        self._slam.start(pose)

    def update(self, observation: Observation) -> Estimate:
        observation, blind = observation.with_rays(self._robot), is_blind(observation.scan)
        if not self._slam.add(observation) and not blind:
            self.set_pose(self._slam.pose)
            self._slam.add(observation)
        return Estimate(pose_to_state(self._slam.pose), BLIND if blind else "", blind)


class TruePose:
    """For the ground-truth baseline."""

    def set_pose(self, pose: np.ndarray) -> None:
        """It needs no hint."""

    def update(self, observation: Observation) -> Estimate:
        return Estimate(GroundTruth().states(Observation.stack([observation]))[0])
