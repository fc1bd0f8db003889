"""Ways to make a state of a task's pixels. Each is fitted to experience, and returns the encoder."""

from collections.abc import Callable

import numpy as np
from sklearn.decomposition import PCA

from srl_nav.experiments.toy.experience import Experience
from srl_nav.networks import Adam, compiled, dense, inference, keras, layer_seed, tf
from srl_nav.representation.priors import losses as priors

Encode = Callable[[np.ndarray], np.ndarray]
_EPOCHS = 1000
_STARTS = 6
_AUTOENCODER_BATCHES = 3000


def robotic_priors(experience: Experience, size: int, rng: np.random.Generator) -> Encode:
    """A linear map, under the four priors with equal weights.

    About one start in three ends in a poor minimum, so several are trained and the lowest loss is kept.
    """
    mean = experience.observations.mean(axis=0)
    centred, alike = tf.constant(experience.observations - mean), experience.pairs()
    different = alike[experience.rewards[alike[:, 0]] != experience.rewards[alike[:, 1]]]
    start = keras.initializers.RandomNormal(stddev=0.01, seed=layer_seed(rng))
    pixels = keras.Input(mean.shape)
    network = keras.Model(
        pixels, keras.layers.Dense(_STARTS * size, use_bias=False, kernel_initializer=start)(pixels)
    )
    optimiser = Adam([network], 0.01)

    def loss_of(states: tf.Tensor) -> tf.Tensor:
        s, ds = states[:-1], states[1:] - states[:-1]
        loss = priors.temporal_coherence(ds) + priors.proportionality(ds, alike)
        return loss + priors.repeatability(s, ds, alike) + priors.causality(s, different)

    def descend() -> tf.Tensor:
        with tf.GradientTape() as tape:
            losses = tf.stack([loss_of(states) for states in tf.split(network(centred), _STARTS, axis=1)])
            total = tf.reduce_sum(losses)
        optimiser.descend(tape, total)
        return losses

    step = compiled(descend)
    for _ in range(_EPOCHS):
        losses = step()
    kernel = np.split(network.get_weights()[0], _STARTS, axis=1)[losses.argmin()]
    return lambda observations: (observations - mean) @ kernel


def raw_pixels(experience: Experience, size: int, rng: np.random.Generator) -> Encode:
    return lambda observations: observations


def principal_components(experience: Experience, size: int, rng: np.random.Generator) -> Encode:
    return PCA(size, svd_solver="full").fit(experience.observations).transform


def slow_features(experience: Experience, size: int, rng: np.random.Generator) -> Encode:
    """The directions of the whitened pixels that change least from step to step."""
    whitening = PCA(0.999, whiten=True, svd_solver="full").fit(experience.observations)
    changes = np.diff(whitening.transform(experience.observations), axis=0)
    slowest = np.linalg.eigh(changes.T @ changes)[1][:, :size]
    return lambda observations: whitening.transform(observations) @ slowest


def autoencoder(experience: Experience, size: int, rng: np.random.Generator) -> Encode:
    mean = experience.observations.mean(axis=0)
    centred, pixels = experience.observations - mean, keras.Input(mean.shape)
    code = dense(size, rng)(dense(64, rng, "relu")(pixels))
    errors = keras.Model(pixels, dense(len(mean), rng)(dense(64, rng, "relu")(code)) - pixels)
    optimiser = Adam([errors], 0.002)

    def descend(batch: tf.Tensor) -> tf.Tensor:
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean(tf.square(errors(batch)))
        optimiser.descend(tape, loss)
        return loss

    step, encode = compiled(descend), inference(keras.Model([pixels], code))
    for _ in range(_AUTOENCODER_BATCHES):
        step(rng.choice(centred, 128))
    return lambda observations: encode(observations - mean)


METHODS = {
    "priors": robotic_priors,
    "raw_pixels": raw_pixels,
    "pca": principal_components,
    "slow_features": slow_features,
    "autoencoder": autoencoder,
}
