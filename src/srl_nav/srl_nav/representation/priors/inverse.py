"""Two states in a row tell which action lay between them."""

from srl_nav.networks import tf
from srl_nav.representation.priors import Prior, Sequences, mlp


class Inverse(Prior):
    def __init__(self, state_size: int, actions: int) -> None:
        super().__init__(state_size, actions)
        self.logits = mlp(actions)

    def loss(self, batch: Sequences) -> tf.Tensor:
        state, next_state, action, _ = batch.steps
        logits = self.logits(tf.concat([state, next_state - state], axis=1))
        return tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(action, logits))
