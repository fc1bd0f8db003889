"""A variational autoencoder: the state is the mean of a code from which the observation is redrawn."""

from srl_nav.networks import keras, tf
from srl_nav.representation.priors import Prior, Sequences, mlp

_NOISE = 0.1  # sigma of an observed value about its redrawing


class Vae(Prior):
    def __init__(self, state_size: int, actions: int) -> None:
        super().__init__(state_size, actions)
        self.log_variance = keras.layers.Dense(state_size, kernel_initializer="zeros")
        self.seed = keras.random.SeedGenerator()
        self.decoder: keras.Layer | None = None

    def loss(self, batch: Sequences) -> tf.Tensor:
        mean, log_variance, values = batch.state, self.log_variance(batch.state), batch.observation.shape[-1]
        if self.decoder is None:
            self.decoder = mlp(values, 128)
        code = mean + tf.exp(log_variance / 2) * keras.random.normal(tf.shape(mean), seed=self.seed)
        misfit = tf.reduce_sum(tf.square(self.decoder(code) - batch.observation), axis=-1) / _NOISE**2
        divergence = tf.reduce_sum(tf.square(mean) + tf.exp(log_variance) - 1 - log_variance, axis=-1)
        return tf.reduce_mean(misfit + divergence) / (2 * values)
