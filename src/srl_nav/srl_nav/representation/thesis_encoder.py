"""The thesis's camera and lidar encoder (its figure 4.2)."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from srl_nav.networks import (
    dense,
    he_normal,
    inference,
    keras,
    layer_seed,
    load_weights,
    model_of,
    weights_of,
)
from srl_nav.params.schema import RepresentationParams
from srl_nav.plugins import load_plugin
from srl_nav.representation.encoder import Encoder, Estimate
from srl_nav.sensing.image import IMAGE_SHAPE, is_dark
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
    image, scan = keras.Input(IMAGE_SHAPE, dtype="uint8"), keras.Input((BEAMS,))
    if params.method == "pca":
        return model_of([image, scan], dense(size, rng, name="out")(flattened(image, scan, params)))
    if params.network != "thesis":
        build = load_plugin("encoders", params.network, "representation.network")
        keras.utils.set_random_seed(layer_seed(rng))
        return model_of([image, scan], build(image, scan, size))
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
    state = dense(size, rng, name="out")(layers.Concatenate()(branches))
    return model_of([image, scan], layers.GaussianNoise(_OUTPUT_NOISE, seed=layer_seed(rng))(state))


class ThesisEncoder(Encoder):
    """The network, then an affine map that stays the identity unless updates are stabilised."""

    def __init__(self, params: RepresentationParams, rng: np.random.Generator) -> None:
        self.state_size, self._uses_camera = params.state_size, "camera" in params.sensors
        self.network = build_network(params, rng)
        self._named = params.network == "thesis" or params.method == "pca"
        self.matrix = np.eye(self.state_size, dtype=np.float32)
        self.offset = np.zeros(self.state_size, np.float32)
        self._run = inference(self.network)

    def unaligned(self, batch: Observation) -> np.ndarray:
        return self._run(batch.image, batch.scan)

    def states(self, batch: Observation) -> np.ndarray:
        return self.unaligned(batch) @ self.matrix + self.offset

    def estimate(self, observation: Observation, state: np.ndarray) -> Estimate:
        """It never learned to do without its camera."""
        dark = self._uses_camera and is_dark(observation.image)
        return Estimate(state, "the camera shows nothing" if dark else "", blind=dark)

    def arrays(self) -> dict[str, np.ndarray]:
        return weights_of(self.network, "encoder", self._named) | {
            "encoder.matrix": self.matrix,
            "encoder.offset": self.offset,
        }

    def load(self, arrays: Mapping[str, np.ndarray]) -> None:
        load_weights(self.network, arrays, "encoder", self._named)
        self.matrix = arrays["encoder.matrix"].reshape(self.matrix.shape)
        self.offset = arrays["encoder.offset"].reshape(self.offset.shape)
