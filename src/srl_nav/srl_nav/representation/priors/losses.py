"""The priors as pure loss functions. Rows are steps; `pairs` holds two row numbers in each row."""

from srl_nav.networks import tf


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


def constancy(s: tf.Tensor, s_surface: tf.Tensor) -> tf.Tensor:
    """A surface looks the same wherever the robot's motion has taken it, and unlike the batch's others.

    Each row of `s` is a view of the surface whose state is that row of `s_surface`.
    """
    logits = 2 * tf.matmul(s, s_surface, transpose_b=True) - _squared_length(s_surface)[..., None, :]
    return _mean(tf.reduce_logsumexp(logits, axis=-1) - tf.linalg.diag_part(logits))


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
