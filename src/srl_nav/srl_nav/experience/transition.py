"""One robot step, as a learner receives it."""

from typing import NamedTuple

import numpy as np

from srl_nav.sensing.observation import Observation
from srl_nav.task.episode import Outcome


class Transition(NamedTuple):
    episode: int
    step: int  # within the episode, from 0
    observation: Observation
    goal: np.ndarray  # in the home frame
    action: int
    reward: float
    next_observation: Observation
    outcome: Outcome | None

    def follows(self, previous: "Transition | None") -> bool:
        """Whether no reset and no lost step lies between the two."""
        return previous is not None and (self.episode, self.step) == (previous.episode, previous.step + 1)
