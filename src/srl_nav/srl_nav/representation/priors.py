"""The priors as pure loss functions. Rows are steps; `pairs` holds two row numbers in each row."""

from typing import NamedTuple

from srl_nav.networks import tf


class Steps(NamedTuple):
    """The batch that a plug-in prior gets."""

    state: tf.Tensor
    next_state: tf.Tensor
    action: tf.Tensor
    reward: tf.Tensor


def temporal_coherence(ds: tf.Tensor) -> tf.Tensor:
    """States change gradually."""
    return _mean(_squared_length(ds))


def proportionality(ds: tf.Tensor, pairs: tf.Tensor) -> tf.Tensor:
    """Like steps change the state by like amounts."""
    return _mean(tf.square(_across(_length(ds), pairs)))


def repeatability(s: tf.Tensor, ds: tf.Tensor, pairs: tf.Tensor) -> tf.Tensor:
    """Like steps from nearby states change the state in the same way."""
    return _mean(_nearness(s, pairs) * _squared_length(_across(ds, pairs)))


def causality(s: tf.Tensor, pairs: tf.Tensor) -> tf.Tensor:
    """States from which one action earns different rewards lie apart."""
    return _mean(_nearness(s, pairs))


def motion(s_first: tf.Tensor, s_second: tf.Tensor, moved: tf.Tensor) -> tf.Tensor:
    """A state is a pose (x, y, cos, sin), which the odometry between two times carries to the other.

    `moved` is that odometry in the same form, in the frame of the first time.
    """
    x, y, cos, sin = tf.unstack(s_first, 4, axis=-1)
    dx, dy, dcos, dsin = tf.unstack(moved, 4, axis=-1)
    position = tf.stack([x + cos * dx - sin * dy, y + sin * dx + cos * dy], axis=-1)
    heading = tf.stack([cos * dcos - sin * dsin, sin * dcos + cos * dsin], axis=-1)
    # Lengths, not squares: the few views that look like another place must not drag the rest.
    miss = _length(s_second[:, :2] - position) + _length(s_second[:, 2:] - heading)
    return _mean(miss + tf.square(_length(s_second[:, 2:]) - 1))


def _across(values: tf.Tensor, pairs: tf.Tensor) -> tf.Tensor:
    return tf.gather(values, pairs[:, 0]) - tf.gather(values, pairs[:, 1])


def _nearness(s: tf.Tensor, pairs: tf.Tensor) -> tf.Tensor:
    return tf.exp(-_squared_length(_across(s, pairs)))


def _squared_length(vectors: tf.Tensor) -> tf.Tensor:
    return tf.reduce_sum(tf.square(vectors), axis=-1)


def _length(vectors: tf.Tensor) -> tf.Tensor:
    return tf.sqrt(_squared_length(vectors) + 1e-12)  # a plain length has no gradient at zero


def _mean(values: tf.Tensor) -> tf.Tensor:
    """Zero when there is nothing to average."""
    return tf.math.divide_no_nan(tf.reduce_sum(values), tf.cast(tf.size(values), values.dtype))
