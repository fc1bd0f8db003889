"""A stored model's networks as ordinary Keras models."""

import numpy as np

from srl_nav.dense import Layer, layers_of
from srl_nav.errors import InputError
from srl_nav.networks import keras
from srl_nav.representation.thesis_network import KerasEncoder
from srl_nav.storage.model import Model


def keras_network(model: Model, part: str) -> keras.Model:
    if part not in ("encoder", "policy"):
        raise InputError(f"part: expected encoder or policy, not {part!r:.60}")
    prefix = "q" if part == "policy" else "encoder"
    if not any(name.startswith(f"{prefix}.") for name in model.arrays):
        raise InputError(f"model {model.id}: it has no {part} network that can be exported")
    with model.being_read():
        if part == "policy" or model.params.state_is_pose:
            return _dense_network(layers_of(model.arrays, prefix))
        encoder = KerasEncoder(model.params.representation, np.random.default_rng(0))
        encoder.load(model.arrays)
    state, *hidden = encoder.network.outputs
    state = _applied((encoder.matrix, encoder.offset), state, None)
    return keras.Model(encoder.network.inputs, [state, *hidden] if hidden else state)


def _dense_network(layers: list[Layer]) -> keras.Model:
    values = inputs = keras.Input((len(layers[0][0]),), name="features")
    for layer in layers[:-1]:
        values = _applied(layer, values, "relu")
    return keras.Model(inputs, _applied(layers[-1], values, None))


def _applied(weights: Layer, values: keras.KerasTensor, activation: str | None) -> keras.KerasTensor:
    layer = keras.layers.Dense(len(weights[1]), activation)
    result = layer(values)
    layer.set_weights(weights)
    return result
