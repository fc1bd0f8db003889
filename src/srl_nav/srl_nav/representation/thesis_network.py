"""The thesis's camera and lidar encoder (its figure 4.2) in Keras, its recurrent form, and plug-ins."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from srl_nav.errors import InputError
from srl_nav.geometry.poses import between
from srl_nav.networks import (
    dense,
    he_normal,
    inference,
    keras,
    layer_seed,
    load_weights,
    model_of,
    tf,
    weights_of,
)
from srl_nav.params.schema import RepresentationParams
from srl_nav.plugins import load_plugin
from srl_nav.representation.thesis_encoder import NetworkEncoder
from srl_nav.sensing.image import IMAGE_SHAPE
from srl_nav.sensing.observation import Observation
from srl_nav.sensing.scan import BEAMS, MAX_RANGE

_OUTPUT_NOISE = 1e-6


def flattened(image: Any, scan: Any, params: RepresentationParams) -> Any:
    """The sensors in use as one row of values from 0 to 1."""
    ops = keras.ops
    parts = {"camera": ops.reshape(ops.cast(image, "float32"), (-1, int(np.prod(IMAGE_SHAPE)))) / 255}
    parts["lidar"] = ops.divide(scan, MAX_RANGE)
    return ops.concatenate([parts[sensor] for sensor in sorted(set(params.sensors))], axis=1)


def build_network(params: RepresentationParams, rng: np.random.Generator) -> keras.Model:
    layers, size = keras.layers, params.state_size
    image, scan = keras.Input(IMAGE_SHAPE, dtype="uint8", name="image"), keras.Input((BEAMS,), name="scan")
    if params.method == "pca":
        return model_of([image, scan], dense(size, rng, name="out")(flattened(image, scan, params)))
    if params.network not in ("thesis", "recurrent"):
        build = load_plugin("encoders", params.network, "representation.network")
        keras.utils.set_random_seed(layer_seed(rng))
        built = build(image, scan, size)
        if isinstance(built, tuple):
            return _recurrent(image, scan, built[0], built[1], size, rng)
        if getattr(built, "shape", None) != (None, size):
            raise InputError(f"representation.network: {params.network} must give a state of {size} values")
        return model_of([image, scan], built)
    branches = []
    if "camera" in params.sensors:
        x = layers.Rescaling(1 / 255)(image)
        x = layers.Conv2D(
            16, 3, strides=2, activation="relu", kernel_initializer=he_normal(rng), name="camera_conv0"
        )(x)
        # An update is 120 batches; Keras's usual momentum would leave the averages a third untrained.
        x = layers.BatchNormalization(momentum=0.9, name="camera_norm")(x)
        x = layers.Conv2D(
            16, 3, strides=2, activation="relu", kernel_initializer=he_normal(rng), name="camera_conv1"
        )(x)
        branches.append(
            dense(size, rng, name="camera_out")(dense(64, rng, "relu", "camera_hidden")(layers.Flatten()(x)))
        )
    if "lidar" in params.sensors:
        x = layers.Reshape((BEAMS, 1))(scan)  # in metres: scaled down, L2 leaves the lidar too little say
        x = layers.Conv1D(16, 5, activation="relu", kernel_initializer=he_normal(rng), name="lidar_conv")(x)
        branches.append(dense(size, rng, name="lidar_out")(layers.Flatten()(x)))
    if params.network == "recurrent":
        cell = layers.LSTMCell(
            64,
            kernel_initializer=keras.initializers.GlorotUniform(layer_seed(rng)),
            recurrent_initializer=keras.initializers.Orthogonal(seed=layer_seed(rng)),
            name="lstm",
        )
        return _recurrent(image, scan, layers.Concatenate()(branches), cell, size, rng)
    state = dense(size, rng, name="out")(layers.Concatenate()(branches))
    return model_of([image, scan], layers.GaussianNoise(_OUTPUT_NOISE, seed=layer_seed(rng))(state))


def _recurrent(
    image: Any, scan: Any, features: Any, cell: Any, size: int, rng: np.random.Generator
) -> keras.Model:
    """One step. The cell is also told how the robot has moved since the last."""
    widths = np.atleast_1d(cell.state_size).tolist()
    motion, hidden = keras.Input((3,), name="motion"), keras.Input((sum(widths),), name="hidden")
    step = keras.ops.expand_dims(keras.layers.Concatenate()([features, 4 * motion]), 1)
    output, *after = keras.layers.RNN(cell, return_state=True, unroll=True)(
        step, initial_state=keras.ops.split(hidden, np.cumsum(widths)[:-1].tolist() or 1, axis=1)
    )
    inputs, state = [image, scan, motion, hidden], dense(size, rng, name="out")(output)
    return model_of(inputs, state, keras.ops.concatenate(after, axis=1))


class KerasEncoder(NetworkEncoder):
    """A recurrent one's memory is its network's hidden values, then the last odometry, and a 1."""

    def __init__(self, params: RepresentationParams, rng: np.random.Generator) -> None:
        super().__init__(params)
        self.network = build_network(params, rng)
        self.hidden_size = self.network.inputs[-1].shape[1] if len(self.network.outputs) > 1 else 0
        self.memory_size = self.hidden_size and self.hidden_size + 4
        self._named = params.network in ("thesis", "recurrent") or params.method == "pca"
        self._run = inference(self.network)

    def unroll(self, batch: Mapping[str, Any], training: bool) -> tuple[tf.Tensor, tf.Tensor]:
        """Unaligned states at each moment of some sequences, and the hidden values after each step."""
        image, scan, hidden = (tf.convert_to_tensor(batch[name]) for name in ("image", "scan", "hidden"))
        moments = scan.shape[1]
        if not self.hidden_size:
            rows = [tf.reshape(each, (-1, *each.shape[2:])) for each in (image, scan)]
            states = tf.reshape(self.network(rows, training=training), (-1, moments, self.state_size))
            return states, states[:, 1:, :0]
        motions, steps = tf.pad(batch["motion"], [(0, 0), (1, 0), (0, 0)]), []
        for moment in range(moments):
            inputs = [image[:, moment], scan[:, moment], motions[:, moment], hidden]
            state, hidden = self.network(inputs, training=training)
            steps.append((state, hidden))
        states, hiddens = (tf.stack(each, axis=1) for each in zip(*steps, strict=True))
        return states, hiddens[:, 1:]

    def arrays(self) -> dict[str, np.ndarray]:
        alignment = {"encoder.matrix": self.matrix, "encoder.offset": self.offset}
        return weights_of(self.network, "encoder", self._named) | alignment

    def load(self, arrays: Mapping[str, np.ndarray]) -> None:
        load_weights(self.network, arrays, "encoder", self._named)
        super().load(arrays)

    def _outputs(self, batch: Observation, memory: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if not self.hidden_size:
            return self._run(batch.image, batch.scan), memory
        motion = (between(memory[:, -4:-1], batch.odom) * memory[:, -1:]).astype(np.float32)
        states, hidden = self._run(batch.image, batch.scan, motion, memory[:, :-4])
        return states, np.hstack([hidden, batch.odom, np.ones((len(states), 1))], dtype=np.float32)
