"""A prior, an encoder and a reward of your own."""

from collections.abc import Sequence

from srl_nav.networks import keras, tf
from srl_nav.representation.priors import Steps


def spread(steps: Steps) -> tf.Tensor:
    """A loss that asks every dimension of the state to vary."""
    return tf.reduce_mean(tf.square(tf.math.reduce_variance(steps.state, axis=0) - 1))


def lidar_mlp(image: keras.KerasTensor, scan: keras.KerasTensor, size: int) -> keras.KerasTensor:
    return keras.layers.Dense(size)(keras.layers.Dense(64, "relu")(scan))


def manhattan(pose: Sequence[float], goal: Sequence[float], scale: float) -> float:
    """The reward of a step that neither arrives nor crashes."""
    return -scale * (abs(goal[0] - pose[0]) + abs(goal[1] - pose[1]))
