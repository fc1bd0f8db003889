"""Keyframe poses, and the measured motions between them."""

import gtsam
import numpy as np


class PoseGraph:
    """The first pose is fixed."""

    def __init__(self) -> None:
        self.poses: list[np.ndarray] = []
        self.edges: list[np.ndarray] = []  # first, second, the motion, and its information
        self._factors = gtsam.NonlinearFactorGraph()

    def add_pose(self, pose: np.ndarray) -> int:
        if not self.poses:
            fixed = gtsam.noiseModel.Isotropic.Sigma(3, 1e-6)
            self._factors.add(gtsam.PriorFactorPose2(0, gtsam.Pose2(*pose), fixed))
        self.poses.append(pose)
        return len(self.poses) - 1

    def add_edge(
        self, first: int, second: int, motion: np.ndarray, information: np.ndarray, robust: bool = False
    ) -> None:
        """`information` is along the map's axes. A `robust` edge pulls only so hard, in case it is wrong."""
        cos, sin = np.cos(self.poses[second][2]), np.sin(self.poses[second][2])
        axes = np.array([[cos, -sin, 0.0], [sin, cos, 0.0], [0.0, 0.0, 1.0]])
        information = axes.T @ information @ axes + 1e-3 * np.eye(3)
        noise = gtsam.noiseModel.Gaussian.Information(information)
        if robust:
            noise = gtsam.noiseModel.Robust.Create(gtsam.noiseModel.mEstimator.Huber.Create(1.5), noise)
        self._factors.add(gtsam.BetweenFactorPose2(first, second, gtsam.Pose2(*motion), noise))
        self.edges.append(np.concatenate([(first, second), motion, information.ravel()]))

    def optimise(self) -> None:
        values = gtsam.Values()
        for key, pose in enumerate(self.poses):
            values.insert(key, gtsam.Pose2(*pose))
        best = gtsam.LevenbergMarquardtOptimizer(self._factors, values).optimize()
        # Rounded, as the last bits depend on the order in which its threads add.
        self.poses = list(gtsam.utilities.extractPose2(best).round(6))
