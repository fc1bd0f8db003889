"""What every source of a state offers, and the sources that need no training."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from srl_nav.errors import InputError
from srl_nav.experience.replay import Replay
from srl_nav.experience.steps import observations_in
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
    """Observation to state. A recurrent one also has a memory, which is zero at an episode's start."""

    state_size: int
    memory_size = 0

    def advance(self, batch: Observation, memory: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The states, and the memories after them."""
        raise NotImplementedError

    def states(self, batch: Observation) -> np.ndarray:
        """Of each observation on its own."""
        return self.advance(batch, np.zeros((len(batch.scan), self.memory_size), np.float32))[0]

    def states_of_steps(self, replay: Replay) -> tuple[np.ndarray, np.ndarray]:
        """Before and after each row, as they would be while driving."""
        every = slice(len(replay))
        if not self.memory_size:
            return self.states(observations_in(replay, every)), self.states(
                observations_in(replay, every, "next_")
            )
        before, after = np.zeros((2, len(replay), self.state_size), np.float32)
        rows = replay.latest(len(replay))
        rows = rows[np.append(True, ~replay["continued"][rows[:-1]])]
        memory = np.zeros((len(rows), self.memory_size), np.float32)
        states, memory = self.advance(observations_in(replay, rows), memory)
        while len(rows):
            before[rows] = states
            after[rows], memory = self.advance(observations_in(replay, rows, "next_"), memory)
            going = replay["continued"][rows]
            rows, states, memory = (rows[going] + 1) % replay.capacity, after[rows[going]], memory[going]
        return before, after

    def estimate(self, observation: Observation, state: np.ndarray) -> Estimate:
        return Estimate(state)

    def arrays(self) -> dict[str, np.ndarray]:
        """All that was learned."""
        return {}

    def load(self, arrays: Mapping[str, np.ndarray]) -> None:
        """The reverse of `arrays`."""


class GroundTruth(Encoder):
    """The baseline whose state is the true (x, y, cos, sin)."""

    state_size = 4

    def advance(self, batch: Observation, memory: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if batch.true_pose is None:
            raise InputError(
                "a ground-truth agent needs `true_pose`: use the run's params.yaml for the source"
            )
        return pose_to_state(batch.true_pose), memory
