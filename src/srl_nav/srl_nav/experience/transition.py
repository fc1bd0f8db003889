"""One robot step, as a learner receives it."""

from typing import Any, NamedTuple

import numpy as np

from srl_nav.sensing.observation import Observation
from srl_nav.sensing.ros_fields import observation_of


class Transition(NamedTuple):
    episode: int
    step: int  # within the episode, from 0
    observation: Observation
    goal: np.ndarray  # in the home frame
    action: int
    reward: float
    next_observation: Observation
    outcome: str | None
    exact: bool = True  # false if anything but this action moved the robot, so that Q must not learn from it

    @classmethod
    def from_message(cls, message: Any) -> "Transition":
        """From a `srl_nav_interfaces/Transition`, live or in a bag."""
        before, after = observation_of(message.observation), observation_of(message.next_observation)
        if len(message.true_poses):
            poses = np.array(message.true_poses, np.float32).reshape(2, 3)
            before, after = before._replace(true_pose=poses[0]), after._replace(true_pose=poses[1])
        goal, outcome = np.array(message.goal, np.float32), message.outcome or None
        return cls(
            message.episode,
            message.episode_step,
            before,
            goal,
            message.action,
            message.reward,
            after,
            outcome,
            message.exact,
        )

    def without_truth(self) -> "Transition":
        before, after = (each._replace(true_pose=None) for each in (self.observation, self.next_observation))
        return self._replace(observation=before, next_observation=after)

    def follows(self, previous: "Transition | None") -> bool:
        """Whether no reset and no lost step lies between the two."""
        return previous is not None and (self.episode, self.step) == (previous.episode, previous.step + 1)
