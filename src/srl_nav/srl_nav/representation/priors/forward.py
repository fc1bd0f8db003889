"""The state and the action foretell the next state. Alone, a constant state satisfies it."""

from srl_nav.networks import tf
from srl_nav.representation.priors import Prior, Sequences, mlp


class Forward(Prior):
    def __init__(self, state_size: int, actions: int) -> None:
        super().__init__(state_size, actions)
        self.change = mlp(state_size)

    def loss(self, batch: Sequences) -> tf.Tensor:
        state, next_state, action, _ = batch.steps
        foretold = state + self.change(tf.concat([state, tf.one_hot(action, self.actions)], axis=1))
        return tf.reduce_mean(tf.reduce_sum(tf.square(foretold - next_state), axis=1))
