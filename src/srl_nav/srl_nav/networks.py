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
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")  # convolutions train a third faster
os.environ["KERAS_BACKEND"] = "tensorflow"

import keras
import tensorflow as tf


def layer_seed(rng: np.random.Generator) -> int:
    return int(rng.integers(2**31 - 1))


def he_normal(rng: np.random.Generator) -> keras.Initializer:
    return keras.initializers.HeNormal(layer_seed(rng))


def dense(
    size: int, rng: np.random.Generator, activation: str | None = None, name: str | None = None
) -> keras.Layer:
    return keras.layers.Dense(size, activation, kernel_initializer=he_normal(rng), name=name)


def model_of(inputs: list[keras.KerasTensor], output: keras.KerasTensor) -> keras.Model:
    """Unlike a plain Keras model it may ignore an input, so callers need not know the sensors in use."""
    return keras.Model(inputs, keras.layers.Lambda(lambda tensors: tensors[0])([output, *inputs]))


class Adam:
    """TensorFlow's fused Adam kernel. Keras's takes a dozen operations a weight, a fifth of a Q update."""

    _DECAYS = (0.9, 0.999)

    def __init__(self, network: keras.Model, learning_rate: float) -> None:
        self._weights = [weight.value for weight in network.trainable_weights]
        self.learning_rate = tf.Variable(learning_rate)
        self._powers = tf.Variable([1.0, 1.0])
        self._means, self._squares = ([tf.Variable(tf.zeros_like(w)) for w in self._weights] for _ in "mv")
        self.variables = [self._powers, *self._means, *self._squares]

    def descend(self, tape: tf.GradientTape, loss: tf.Tensor) -> None:
        gradients = tape.gradient(loss, self._weights, unconnected_gradients="zero")
        first, second = tf.unstack(self._powers.assign(self._powers * self._DECAYS))
        shared = {"beta1": self._DECAYS[0], "beta2": self._DECAYS[1], "epsilon": 1e-7}
        shared |= {"beta1_power": first, "beta2_power": second, "lr": self.learning_rate.read_value()}
        for weight, mean, square, gradient in zip(
            self._weights, self._means, self._squares, gradients, strict=True
        ):
            tf.raw_ops.ResourceApplyAdam(
                var=weight.handle,
                m=mean.handle,
                v=square.handle,
                grad=tf.convert_to_tensor(gradient),
                **shared,
            )

    def reset(self) -> None:
        for variable in self.variables:
            variable.assign(tf.ones_like(variable) if variable is self._powers else tf.zeros_like(variable))


def squared_weights(network: keras.Model) -> tf.Tensor:
    """The L2 term, over kernels: not biases or batch norm."""
    kernels = [weight for weight in network.trainable_weights if len(weight.shape) > 1]
    return 2 * tf.add_n([tf.nn.l2_loss(kernel) for kernel in kernels])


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


def weights_of(network: keras.Model, prefix: str, named: bool = True) -> dict[str, np.ndarray]:
    """By layer and weight. Without `named` they are numbered, for layers that Keras named by a counter."""
    return dict(zip(_keys(network, prefix, named), network.get_weights(), strict=True))


def load_weights(
    network: keras.Model, arrays: Mapping[str, np.ndarray], prefix: str, named: bool = True
) -> None:
    network.set_weights([arrays[key] for key in _keys(network, prefix, named)])


def _keys(network: keras.Model, prefix: str, named: bool) -> list[str]:
    names = (".".join(weight.path.split("/")[-2:]) for weight in network.weights)
    return [f"{prefix}.{name if named else number}" for number, name in enumerate(names)]
