"""Priors, an encoder and a reward of your own."""

from collections.abc import Sequence

from srl_nav.networks import keras, tf
from srl_nav.representation.priors import Prior, Sequences, Steps


class TwoStepInverse(Prior):
    """An inverse model: the states before and after two steps tell which action came first."""

    def __init__(self, state_size: int, actions: int) -> None:
        super().__init__(state_size, actions)
        self.hidden = keras.layers.Dense(64, "relu")
        self.logits = keras.layers.Dense(actions)

    def loss(self, batch: Sequences) -> tf.Tensor:
        gap = min(2, batch.action.shape[1])  # sequences are no longer than the longest episode
        before, after = batch.state[:, :-gap], batch.state[:, gap:]
        logits = self.logits(self.hidden(tf.concat([before, after - before], axis=-1)))
        first_action = batch.action[:, : logits.shape[1]]
        return tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(first_action, logits))


def spread(steps: Steps) -> tf.Tensor:
    """A prior with no weights can be a function. This one asks every dimension of the state to vary."""
    return tf.reduce_mean(tf.square(tf.math.reduce_variance(steps.state, axis=0) - 1))


def lidar_mlp(image: keras.KerasTensor, scan: keras.KerasTensor, size: int) -> keras.KerasTensor:
    return keras.layers.Dense(size)(keras.layers.Dense(64, "relu")(scan))


def lidar_gru(image: keras.KerasTensor, scan: keras.KerasTensor, size: int) -> tuple:
    """A recurrent encoder gives its features and a cell."""
    return keras.layers.Dense(32, "relu")(scan), keras.layers.GRUCell(32)


def manhattan(pose: Sequence[float], goal: Sequence[float], scale: float) -> float:
    """The reward of a step that neither arrives nor crashes."""
    return -scale * (abs(goal[0] - pose[0]) + abs(goal[1] - pose[1]))
