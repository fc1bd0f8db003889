"""Keyframe poses, and the measured motions between them."""

import numpy as np


class PoseGraph:
    """The first pose is fixed. GTSAM is imported on use: it has no release for a robot's aarch64."""

    def __init__(self) -> None:
        import gtsam

        self._poses, self._count = np.zeros((64, 3)), 0
        self._values = gtsam.Values()
        self.edges: list[np.ndarray] = []  # first, second, the motion, and its information
        self._factors = gtsam.NonlinearFactorGraph()

    @property
    def poses(self) -> np.ndarray:
        return self._poses[: self._count]

    def add_pose(self, pose: np.ndarray) -> int:
        import gtsam

        if not self._count:
            fixed = gtsam.noiseModel.Isotropic.Sigma(3, 1e-6)
            self._factors.add(gtsam.PriorFactorPose2(0, gtsam.Pose2(*pose), fixed))
        if self._count == len(self._poses):
            self._poses = np.concatenate([self._poses, self._poses])
        self._values.insert(self._count, gtsam.Pose2(*pose))
        self._poses[self._count], self._count = pose, self._count + 1
        return self._count - 1

    def add_edge(
        self, first: int, second: int, motion: np.ndarray, information: np.ndarray, robust: bool = False
    ) -> None:
        """`information` is along the map's axes. A `robust` edge pulls only so hard, in case it is wrong."""
        import gtsam

        cos, sin = np.cos(self.poses[second][2]), np.sin(self.poses[second][2])
        axes = np.array([[cos, -sin, 0.0], [sin, cos, 0.0], [0.0, 0.0, 1.0]])
        information = axes.T @ information @ axes + 1e-3 * np.eye(3)
        noise = gtsam.noiseModel.Gaussian.Information(information)
        if robust:
            noise = gtsam.noiseModel.Robust.Create(gtsam.noiseModel.mEstimator.Huber.Create(1.5), noise)
        self._factors.add(gtsam.BetweenFactorPose2(first, second, gtsam.Pose2(*motion), noise))
        self.edges.append(np.concatenate([(first, second), motion, information.ravel()]))

    def try_edge(
        self, first: int, second: int, motion: np.ndarray, information: np.ndarray, strain: float
    ) -> bool:
        """Add an edge and optimise, unless that would raise the graph's error by more than `strain`."""
        self.optimise()
        values, poses, error = self._values, self._poses, self._factors.error(self._values)
        self.add_edge(first, second, motion, information)
        self.optimise()
        if self._factors.error(self._values) <= error + strain:
            return True
        self._factors.resize(self._factors.size() - 1)
        self._values, self._poses = values, poses
        self.edges.pop()
        return False

    def optimise(self) -> None:
        import gtsam

        settings = gtsam.LevenbergMarquardtParams()
        settings.setRelativeErrorTol(0.02)
        settings.setlambdaInitial(1e-9)
        self._values = gtsam.LevenbergMarquardtOptimizer(self._factors, self._values, settings).optimize()
        # Rounded, as the last bits depend on the order in which its threads add.
        self._poses = np.ascontiguousarray(gtsam.utilities.extractPose2(self._values).round(6))
