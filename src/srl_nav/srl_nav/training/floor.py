"""Trains the floor network on generated rooms."""

import math
from collections.abc import Callable
from itertools import islice

import numpy as np

from srl_nav.experience.replay import PrioritisedReplay
from srl_nav.floor.inputs import CHANNELS, COLUMNS, HORIZON, ROWS, SPREAD
from srl_nav.floor.network import u_net
from srl_nav.networks import Adam, compiled, he_normal, keras, tf, weights_of
from srl_nav.sim.practice.floors import floor_views

_BATCH, _FRESH, _POOL = 32, 9, 20_000  # views in a batch, new for each batch, and kept
_LEARNING_RATE = 0.002
_FURTHEST = 1.6  # m; of a thing beyond, nothing is asked


def train_floor(batches: int, seed: int, progress: Callable[[float, float], None]) -> dict[str, np.ndarray]:
    """`progress` is given the recent loss and the share done."""
    rng = np.random.default_rng([seed, 18])
    network, views, pool, recent = _build(rng), floor_views(rng), PrioritisedReplay(_POOL), 0.0
    optimiser = Adam([network], _LEARNING_RATE)

    def descend(inputs: tf.Tensor, targets: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        with tf.GradientTape() as tape:
            logits = tf.pad(network(inputs)[..., 0], [(0, 0), (0, 1), (0, 0)])
            loss = -tf.reduce_mean(tf.reduce_sum(targets * tf.nn.log_softmax(logits, axis=1), axis=1))
        optimiser.descend(tape, loss)
        is_asked = tf.reduce_sum(targets, axis=1)
        misses = is_asked * tf.nn.softmax(logits, axis=1)[:, -1] - targets[:, -1]
        return loss, tf.reduce_sum(tf.square(misses), axis=1)

    step = compiled(descend)
    for batch in range(batches):
        inputs, depths = map(np.array, zip(*islice(views, _FRESH if batch else 100 * _FRESH), strict=True))
        pool.add({"inputs": inputs.transpose(0, 2, 3, 1), "targets": _targets(depths)})
        if batch % 20 == 0:
            rate = min((batch + 20) / 300, math.cos(math.pi / 2 * batch / batches) ** 2 + 0.005)
            optimiser.learning_rate.assign(_LEARNING_RATE * rate)
            progress(recent, batch / batches)
        rows, _ = pool.sample_by_priority(rng, _BATCH)  # most views are easy, and teach nothing
        loss, misses = step(*_varied(pool["inputs"][rows], pool["targets"][rows], rng))
        pool.set_errors(rows, misses)
        recent += max(0.002, 1 / (batch + 1)) * (float(loss) - recent)
    return weights_of(network, "floor")


def _varied(
    inputs: np.ndarray, targets: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """With the colours exchanged, and perhaps mirrored."""
    side = rng.choice([1, -1])
    order = np.arange(CHANNELS - 3).reshape(2, 2, 2, 3)[:, ::side, :, rng.permutation(3)]
    return inputs[:, :, ::side].take([*order.ravel(), -3, -2, -1], axis=3), targets[:, :, ::side]


def _build(rng: np.random.Generator) -> keras.Model:
    def conv(values: keras.KerasTensor, name: str, width: int) -> keras.KerasTensor:
        layer = keras.layers.Conv2D(
            width, 3, padding="same", activation="relu", kernel_initializer=he_normal(rng), name=name
        )
        return layer(values)

    inputs = keras.Input((ROWS // 2, COLUMNS // 2, CHANNELS))
    features = u_net(
        inputs, conv, lambda x: keras.layers.MaxPool2D()(x), lambda x: keras.layers.UpSampling2D()(x)
    )
    seldom = keras.initializers.Constant(-5.0)
    return keras.Model(
        inputs,
        keras.layers.Dense(1, kernel_initializer="zeros", bias_initializer=seldom, name="out")(features),
    )


def _targets(depths: np.ndarray) -> np.ndarray:
    """A foot is shared between the two nearest rows. One more row stands for no thing."""
    feet = np.minimum((HORIZON + SPREAD / depths) / 2 - 0.5, ROWS // 2 - 1)[:, None]
    shares = np.maximum(1 - np.abs(np.arange(ROWS // 2)[:, None] - feet), 0) * (depths < _FURTHEST)[:, None]
    return np.concatenate([shares, np.isinf(depths)[:, None]], axis=1, dtype=np.float32)
