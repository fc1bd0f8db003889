"""The one place that imports TensorFlow, and the pieces that every network shares."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from srl_nav.errors import SrlNavError

if keras.backend.backend() != "tensorflow":
    raise SrlNavError(
        f"fitting needs KERAS_BACKEND=tensorflow, and this process has {keras.backend.backend()}"
    )


def layer_seed(rng: np.random.Generator) -> int:
    return int(rng.integers(2**31 - 1))


def he_normal(rng: np.random.Generator) -> keras.Initializer:
    return keras.initializers.HeNormal(layer_seed(rng))


def dense(
    size: int, rng: np.random.Generator, activation: str | None = None, name: str | None = None
) -> keras.Layer:
    return keras.layers.Dense(size, activation, kernel_initializer=he_normal(rng), name=name)


def model_of(inputs: list[keras.KerasTensor], output: keras.KerasTensor, *more: Any) -> keras.Model:
    """It may ignore an input, so callers need not know the sensors in use. Keras wants each one connected."""
    ops = keras.ops
    nothing = [
        ops.cast(ops.reshape(each, (-1, math.prod(each.shape[1:])))[:, :0], "float32") for each in inputs
    ]
    output = ops.concatenate([output, *nothing], axis=1)
    return keras.Model(inputs, [output, *more] if more else output)


class Adam:
    """Keras's, for the weights of these layers."""

    def __init__(self, layers: Sequence[keras.Layer], learning_rate: float) -> None:
        self._weights = list(
            {id(each): each for layer in layers for each in layer.trainable_weights}.values()
        )
        self._adam = keras.optimizers.Adam(learning_rate)
        self._adam.build(self._weights)
        self.learning_rate, (steps, _, *moments) = self._adam.learning_rate, self._adam.variables
        self.variables = [steps, *moments[::2], *moments[1::2]]  # in the order of a checkpoint

    def descend(self, tape: tf.GradientTape, loss: tf.Tensor) -> None:
        gradients = tape.gradient(loss, [each.value for each in self._weights], unconnected_gradients="zero")
        self._adam.apply([tf.convert_to_tensor(each) for each in gradients])


def squared_weights(network: keras.Model) -> tf.Tensor:
    """The L2 term, over kernels: not biases or batch norm."""
    kernels = [weight for weight in network.trainable_weights if len(weight.shape) > 1]
    return 2 * tf.add_n([tf.nn.l2_loss(kernel) for kernel in kernels])


def compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    """`function` as a graph between NumPy arrays, or tuples or dicts of them, with any number of rows.

    It does not use XLA, which on a CPU runs these networks slower than the plain graph does.
    """
    graph: Any = None

    def call(*arrays: Any) -> Any:
        nonlocal graph
        if graph is None:
            specs = tf.nest.map_structure(
                lambda each: tf.TensorSpec((None, *each.shape[1:]), each.dtype), arrays
            )
            graph = tf.function(function, autograph=False).get_concrete_function(*specs)
        result = graph(*tf.nest.map_structure(tf.constant, arrays))
        return tf.nest.map_structure(lambda each: each.numpy(), result)

    return call


def inference(network: keras.Model) -> Callable[..., Any]:
    """Runs a network that takes a list of inputs, in chunks that bound its memory."""
    run, chunk = compiled(lambda *inputs: network(list(inputs))), 1024

    def call(*arrays: np.ndarray) -> Any:
        parts = [
            run(*(each[start : start + chunk] for each in arrays))
            for start in range(0, len(arrays[0]), chunk)
        ]
        return (
            parts[0] if len(parts) == 1 else tf.nest.map_structure(lambda *own: np.concatenate(own), *parts)
        )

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
