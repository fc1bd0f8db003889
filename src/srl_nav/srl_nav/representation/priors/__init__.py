"""What a prior is, and what it sees. Each other file here but `losses` and `menu` is one."""

from typing import NamedTuple

from srl_nav.networks import keras, tf


class Steps(NamedTuple):
    """Single steps, a row each."""

    state: tf.Tensor
    next_state: tf.Tensor
    action: tf.Tensor
    reward: tf.Tensor


class Sequences(NamedTuple):
    """A batch of B unbroken runs of T steps, and so of T + 1 moments."""

    state: tf.Tensor  # B, T + 1, size
    image: tf.Tensor  # B, T + 1, 24, 32, 3; uint8
    scan: tf.Tensor  # B, T + 1, 40; m
    observation: tf.Tensor  # B, T + 1, values: the sensors in use, flattened, from 0 to 1
    odom: tf.Tensor  # B, T + 1, 3: x, y and yaw by the wheels, from the first moment
    action: tf.Tensor  # B, T; int64
    reward: tf.Tensor  # B, T
    goal: tf.Tensor  # B, 2; in the home frame
    encoder: keras.Model

    @property
    def steps(self) -> Steps:
        before, after = (
            tf.reshape(each, (-1, each.shape[-1])) for each in (self.state[:, :-1], self.state[:, 1:])
        )
        return Steps(before, after, tf.reshape(self.action, [-1]), tf.reshape(self.reward, [-1]))


class Prior(keras.Layer):
    """Its layers and weights are trained beside the encoder's."""

    def __init__(self, state_size: int, actions: int) -> None:
        super().__init__()
        self.state_size, self.actions = state_size, actions

    def loss(self, batch: Sequences) -> tf.Tensor:
        raise NotImplementedError


def mlp(outputs: int, hidden: int = 64) -> keras.Sequential:
    return keras.Sequential([keras.layers.Dense(hidden, "relu"), keras.layers.Dense(outputs)])
