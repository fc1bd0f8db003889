"""The one place that imports TensorFlow, and the pieces that every network shares."""

import os
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")  # several nodes may share one GPU
# The networks are too small to gain from threads, and results then do not depend on the core count.
os.environ.setdefault("TF_NUM_INTRAOP_THREADS", "1")
os.environ.setdefault("TF_NUM_INTEROP_THREADS", "1")
os.environ["KERAS_BACKEND"] = "tensorflow"

import keras
import tensorflow as tf


def layer_seed(rng: np.random.Generator) -> int:
    return int(rng.integers(2**31 - 1))


def he_normal(rng: np.random.Generator) -> keras.Initializer:
    return keras.initializers.HeNormal(layer_seed(rng))


def dense(size: int, rng: np.random.Generator, activation: str | None = None) -> keras.Layer:
    return keras.layers.Dense(size, activation, kernel_initializer=he_normal(rng))


def model_of(inputs: list[keras.KerasTensor], output: keras.KerasTensor) -> keras.Model:
    """Unlike a plain Keras model it may ignore an input, so callers need not know the sensors in use."""
    return keras.Model(inputs, keras.layers.Lambda(lambda tensors: tensors[0])([output, *inputs]))


def adam(network: keras.Model, learning_rate: float) -> keras.Optimizer:
    optimiser = keras.optimizers.Adam(learning_rate)
    optimiser.build(network.trainable_weights)
    return optimiser


def squared_weights(network: keras.Model) -> tf.Tensor:
    """The L2 term, over kernels: not biases or batch norm."""
    kernels = [weight for weight in network.trainable_weights if len(weight.shape) > 1]
    return tf.add_n([tf.reduce_sum(tf.square(kernel)) for kernel in kernels])


def compiled(function: Callable[..., tf.Tensor]) -> Callable[..., np.ndarray]:
    """`function` as a graph from NumPy arrays, of any number of rows, to one array.

    It does not use XLA, which on a CPU runs these networks slower than the plain graph does.
    """
    graph: Any = None

    def call(*arrays: np.ndarray) -> np.ndarray:
        nonlocal graph
        if graph is None:
            specs = [tf.TensorSpec((None, *array.shape[1:]), array.dtype) for array in arrays]
            graph = tf.function(function, autograph=False).get_concrete_function(*specs)
        # The public call spends longer on checking its arguments than these networks take to run.
        return graph._call_flat([tf.constant(array) for array in arrays], graph.captured_inputs).numpy()

    return call


def inference(network: keras.Model) -> Callable[..., np.ndarray]:
    """Runs a network that takes a list of inputs, in chunks that bound its memory."""
    run, chunk = compiled(lambda *inputs: network(list(inputs))), 1024

    def call(*arrays: np.ndarray) -> np.ndarray:
        starts = range(0, len(arrays[0]), chunk)
        return np.concatenate([run(*(array[start : start + chunk] for array in arrays)) for start in starts])

    return call


def weights_of(network: keras.Model, prefix: str) -> dict[str, np.ndarray]:
    return {f"{prefix}.{index}": weight for index, weight in enumerate(network.get_weights())}


def load_weights(network: keras.Model, arrays: Mapping[str, np.ndarray], prefix: str) -> None:
    network.set_weights([arrays[f"{prefix}.{index}"] for index in range(len(network.weights))])
