"""What every source of a state offers, and the sources that need no training."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from srl_nav.errors import InputError
from srl_nav.geometry.poses import pose_to_state
from srl_nav.sensing.image import is_dark
from srl_nav.sensing.observation import Observation


class Estimate(NamedTuple):
    """What the policy acts on."""

    state: np.ndarray
    scan: np.ndarray
    trouble: str = ""  # why the state must not be driven on; empty when it may be
    blind: bool = False  # turning on the spot to look around is unsafe, or will not help


class Tracker:
    """Follows one episode. This one keeps nothing: the state is the encoder's output."""

    def update(self, observation: Observation, output: np.ndarray) -> Estimate:
        return Estimate(output, observation.scan)

    def look_again(self) -> None:
        """There is a new goal, so a search that was given up may start anew."""


class CameraWatch(Tracker):
    """For an encoder that never learned to do without its camera."""

    def update(self, observation: Observation, output: np.ndarray) -> Estimate:
        dark = is_dark(observation.image)
        return Estimate(output, observation.scan, "the camera shows nothing" if dark else "", blind=dark)


class Encoder:
    """Observation to state."""

    state_size: int

    def outputs(self, batch: Observation) -> np.ndarray:
        """One row for each observation, for a tracker to finish."""
        raise NotImplementedError

    def states(self, batch: Observation) -> np.ndarray:
        """The state of each observation on its own."""
        return self.outputs(batch)

    def new_tracker(self, previous: Tracker | None = None) -> Tracker:
        """For a new episode or, given `previous`, to take over from another model in the middle of one."""
        return Tracker()

    def arrays(self) -> dict[str, np.ndarray]:
        """All that was learned."""
        return {}

    def load(self, arrays: Mapping[str, np.ndarray]) -> None:
        """The reverse of `arrays`."""


class GroundTruth(Encoder):
    """The baseline whose state is the true (x, y, cos, sin)."""

    state_size = 4

    def outputs(self, batch: Observation) -> np.ndarray:
        if batch.true_pose is None:
            raise InputError(
                "a ground-truth agent needs `true_pose`: use the run's params.yaml for the source"
            )
        return pose_to_state(batch.true_pose)
