"""The first four values of the state are a pose, (x, y, cos, sin), which moves as the wheels say."""

from srl_nav.errors import InputError
from srl_nav.networks import tf
from srl_nav.representation.priors import Prior, Sequences

_WEIGHT = 30.0  # its errors are a few tenths of a metre, which L2 would outweigh


class Motion(Prior):
    def loss(self, batch: Sequences) -> tf.Tensor:
        if self.state_size < 4:
            raise InputError("representation.state_size: the motion prior needs at least 4")
        x, y, cos, sin = tf.unstack(batch.state[..., :4], axis=-1)
        ahead, left, turn = tf.unstack(batch.odom, axis=-1)
        # Each moment says where the sequence began, and all must agree.
        cos0, sin0 = cos * tf.cos(turn) + sin * tf.sin(turn), sin * tf.cos(turn) - cos * tf.sin(turn)
        starts = tf.stack([x - cos0 * ahead + sin0 * left, y - sin0 * ahead - cos0 * left, cos0, sin0], -1)
        disagreement = tf.reduce_sum(tf.math.reduce_variance(starts, axis=1), axis=-1)
        return _WEIGHT * tf.reduce_mean(disagreement + tf.reduce_mean(tf.square(cos**2 + sin**2 - 1)) / 4)
