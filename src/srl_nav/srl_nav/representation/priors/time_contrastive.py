"""A state lies nearer to the next one than to those of the batch's other sequences."""

from srl_nav.networks import tf
from srl_nav.representation.priors import Prior, Sequences
from srl_nav.representation.priors.losses import constancy


class TimeContrastive(Prior):
    def loss(self, batch: Sequences) -> tf.Tensor:
        moments = tf.transpose(batch.state, (1, 0, 2))
        return constancy(moments[:-1], moments[1:])
