"""A greedy policy on a Q-network."""

from collections.abc import Mapping

import numpy as np

from srl_nav.networks import inference, keras, load_weights, weights_of
from srl_nav.params.schema import Params
from srl_nav.policy.double_dqn import q_head


def build_q_network(inputs: int, hidden: list[int], actions: int, rng: np.random.Generator) -> keras.Model:
    features = keras.Input((inputs,))
    return keras.Model([features], q_head(features, hidden, actions, rng))


class QPolicy:
    """Acts on the state alone or, if it was trained on random goals, on the state and the goal."""

    def __init__(self, params: Params, state_size: int, rng: np.random.Generator) -> None:
        self._params, self._state_size = params, state_size
        self.sees_goal = params.task.goal == "random"
        self.network = self.new_network(rng)
        self.q_of_features = inference(self.network)

    def new_network(self, rng: np.random.Generator) -> keras.Model:
        inputs, actions = self._state_size + 2 * self.sees_goal, len(self._params.task.speeds)
        return build_q_network(inputs, self._params.policy.hidden, actions, rng)

    def features(self, states: np.ndarray, goals: np.ndarray) -> np.ndarray:
        return np.concatenate([states, goals], axis=1, dtype=np.float32) if self.sees_goal else states

    def q_values(self, states: np.ndarray, goals: np.ndarray) -> np.ndarray:
        return self.q_of_features(self.features(states, goals))

    def arrays(self) -> dict[str, np.ndarray]:
        return weights_of(self.network, "q")

    def load(self, arrays: Mapping[str, np.ndarray]) -> None:
        load_weights(self.network, arrays, "q")
