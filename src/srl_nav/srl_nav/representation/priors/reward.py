"""The state, the action and the goal foretell the reward."""

from srl_nav.networks import keras, tf
from srl_nav.representation.priors import Prior, Sequences, mlp


class Reward(Prior):
    def __init__(self, state_size: int, actions: int) -> None:
        super().__init__(state_size, actions)
        self.value = mlp(1)

    def loss(self, batch: Sequences) -> tf.Tensor:
        state, _, action, reward = batch.steps
        goal = tf.repeat(batch.goal, batch.action.shape[1], axis=0)
        foretold = self.value(tf.concat([state, tf.one_hot(action, self.actions), goal], axis=1))
        return keras.losses.huber(reward, foretold[:, 0])  # or the rare rewards of 20 would be all
