"""Double Q-learning. Names carry their time: `tm1` is the step before `t`."""

from collections.abc import Sequence
from functools import cache, partial

import numpy as np

from srl_nav.errors import FitError
from srl_nav.networks import Adam, compiled, dense, keras, squared_weights, tf


def build_q_network(
    inputs: int, hidden: Sequence[int], actions: int, rng: np.random.Generator
) -> keras.Model:
    values = features = keras.Input((inputs,))
    for number, size in enumerate(hidden):
        values = dense(size, rng, "relu", f"hidden{number}")(values)
    return keras.Model([features], dense(actions, rng, name="out")(values))


def double_q_target(
    r_t: tf.Tensor, discount_t: tf.Tensor, q_t: tf.Tensor, target_q_t: tf.Tensor
) -> tf.Tensor:
    """The online network picks the next action, and the target network values it."""
    return r_t + discount_t * _of_action(target_q_t, tf.argmax(q_t, axis=-1))


def _of_action(q: tf.Tensor, actions: tf.Tensor) -> tf.Tensor:
    return tf.reduce_sum(q * tf.one_hot(actions, q.shape[-1]), axis=-1)


class DoubleDqn:
    """Trains `network`, which takes a list of inputs, against `target`, a network of the same build."""

    def __init__(self, network: keras.Model, target: keras.Model, learning_rate: float, l2: float) -> None:
        self._network, self._target, self._l2 = network, target, l2
        self.optimiser = Adam([network], learning_rate)
        self.variables = [*network.variables, *target.variables, *self.optimiser.variables]
        self._steps = cache(lambda batches: compiled(partial(self._descend_in_turn, batches)))
        self.copy_to_target()

    def copy_to_target(self) -> None:
        for target, online in zip(self._target.weights, self._network.weights, strict=True):
            target.assign(online)

    def update(
        self,
        s_tm1: Sequence[np.ndarray],
        a_tm1: np.ndarray,
        r_t: np.ndarray,
        discount_t: np.ndarray,
        s_t: Sequence[np.ndarray],
        weights: np.ndarray | float = 1.0,
        batches: int = 1,
    ) -> np.ndarray:
        """A step of Adam on the weighted squared error of each equal batch of rows. Returns each row's error.

        Many batches in one call take little over half as long as one call for each.
        """
        scalars = np.empty((len(a_tm1), 4), np.float32)  # one array is cheaper to hand over than four
        scalars[:, 0], scalars[:, 1], scalars[:, 2], scalars[:, 3] = a_tm1, r_t, discount_t, weights
        errors = self._steps(batches)(scalars, *s_tm1, *s_t)
        if not np.isfinite(errors.sum()):
            raise FitError("the Q-network's loss is not finite; lower policy.learning_rate")
        return errors

    def _descend_in_turn(self, batches: int, *columns: tf.Tensor) -> tf.Tensor:
        if batches == 1:
            return self._descend(*columns)
        stacked = tuple(tf.reshape(column, (batches, -1, *column.shape[1:])) for column in columns)
        errors = tf.map_fn(
            lambda batch: self._descend(*batch),
            stacked,
            fn_output_signature=tf.float32,
            parallel_iterations=1,
        )
        return tf.reshape(errors, [-1])

    def _descend(self, scalars: tf.Tensor, *inputs: tf.Tensor) -> tf.Tensor:
        s_tm1, s_t = list(inputs[: len(inputs) // 2]), list(inputs[len(inputs) // 2 :])
        a_tm1, r_t, discount_t, row_weights = tf.unstack(scalars, 4, axis=1)
        target = double_q_target(r_t, discount_t, self._network(s_t), self._target(s_t))
        with tf.GradientTape() as tape:
            errors = target - _of_action(self._network(s_tm1, training=True), tf.cast(a_tm1, tf.int32))
            loss = tf.reduce_mean(row_weights * tf.square(errors))
            if self._l2:
                loss += self._l2 * squared_weights(self._network)
        self.optimiser.descend(tape, loss)
        return errors
