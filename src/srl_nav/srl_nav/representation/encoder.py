"""What every source of a state offers, and the sources that need no training."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from srl_nav.errors import InputError
from srl_nav.geometry.poses import pose_to_state
from srl_nav.sensing.observation import Observation

BLIND = "the lidar shows nothing"


class Estimate(NamedTuple):
    """What the policy acts on."""

    state: np.ndarray
    trouble: str = ""  # why the state is not sure; empty when it is
    blind: bool = False  # no motion is safe
    wants_view: bool = False  # a turn on the spot may settle it
    hopeless: bool = False  # the map shows nothing that would settle it
    lookouts: np.ndarray = np.zeros((0, 2))  # points from which it could be settled, if the state is right
    covariance: np.ndarray = np.zeros((3, 3))  # of x, y and yaw, where the state is a pose
    likely: bool = False  # it is not sure, but fits well and has no rival


class Encoder:
    """Observation to state, with no memory."""

    state_size: int

    def states(self, batch: Observation) -> np.ndarray:
        raise NotImplementedError

    def estimate(self, observation: Observation, state: np.ndarray) -> Estimate:
        return Estimate(state)

    def update(self, observation: Observation) -> Estimate:
        return self.estimate(observation, self.states(Observation.stack([observation]))[0])

    def arrays(self) -> dict[str, np.ndarray]:
        """All that was learned."""
        return {}

    def load(self, arrays: Mapping[str, np.ndarray]) -> None:
        """The reverse of `arrays`."""


class GroundTruth(Encoder):
    """The baseline whose state is the true (x, y, cos, sin)."""

    state_size = 4

    def states(self, batch: Observation) -> np.ndarray:
        if batch.true_pose is None:
            raise InputError(
                "a ground-truth agent needs `true_pose`: use the run's params.yaml for the source"
            )
        return pose_to_state(batch.true_pose)
