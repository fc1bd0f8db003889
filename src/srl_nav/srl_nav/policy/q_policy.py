"""A greedy policy on a Q-network."""

from collections.abc import Callable

import numpy as np

from srl_nav.params.schema import Params


def q_inputs(params: Params, state_size: int) -> int:
    return state_size + 2 * (params.task.goal == "random")


class QPolicy:
    """Acts on the state alone or, if it was trained on random goals, on the state and the goal."""

    def __init__(self, params: Params, q_of_features: Callable[[np.ndarray], np.ndarray]) -> None:
        self.sees_goal, self._q_of_features = params.task.goal == "random", q_of_features

    def features(self, states: np.ndarray, goals: np.ndarray) -> np.ndarray:
        return np.concatenate([states, goals], axis=1, dtype=np.float32) if self.sees_goal else states

    def q_values(self, states: np.ndarray, goals: np.ndarray) -> np.ndarray:
        return self._q_of_features(self.features(states, goals))
