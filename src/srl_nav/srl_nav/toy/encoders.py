"""Ways to make a state of a task's pixels. Each is fitted to experience, and returns the encoder."""

from collections.abc import Callable

import numpy as np
from sklearn.decomposition import PCA

from srl_nav.networks import Adam, compiled, dense, inference, keras, layer_seed, tf
from srl_nav.representation import priors
from srl_nav.toy.experience import Experience

Encode = Callable[[np.ndarray], np.ndarray]
_EPOCHS = 1500
_AUTOENCODER_BATCHES = 3000


def robotic_priors(experience: Experience, size: int, rng: np.random.Generator) -> Encode:
    """A linear map, under the four priors with equal weights."""
    mean = experience.observations.mean(axis=0)
    centred, alike = tf.constant(experience.observations - mean), experience.pairs()
    different = alike[experience.rewards[alike[:, 0]] != experience.rewards[alike[:, 1]]]
    start = keras.initializers.RandomNormal(stddev=0.01, seed=layer_seed(rng))
    pixels = keras.Input(mean.shape)
    network = keras.Model(pixels, keras.layers.Dense(size, use_bias=False, kernel_initializer=start)(pixels))
    optimiser = Adam(network, 0.01)

    def descend() -> tf.Tensor:
        with tf.GradientTape() as tape:
            states = network(centred)
            s, ds = states[:-1], states[1:] - states[:-1]
            loss = priors.temporal_coherence(ds) + priors.proportionality(ds, alike)
            loss += priors.repeatability(s, ds, alike) + priors.causality(s, different)
        optimiser.descend(tape, loss)
        return loss

    step = compiled(descend)
    for _ in range(_EPOCHS):
        step()
    (kernel,) = network.get_weights()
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
    optimiser = Adam(errors, 0.002)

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
