"""Encoders whose state is a network's output, and the thesis's own in NumPy, for driving."""

from collections.abc import Mapping

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from srl_nav.dense import affine, layer_of, relu
from srl_nav.params.schema import RepresentationParams
from srl_nav.representation.encoder import Encoder, Estimate
from srl_nav.sensing.image import is_dark
from srl_nav.sensing.observation import PLACEHOLDER, Observation
from srl_nav.sensing.scan import MAX_RANGE


class NetworkEncoder(Encoder):
    """A network, then an affine map that stays the identity unless updates are stabilised."""

    def __init__(self, params: RepresentationParams) -> None:
        self.params, self.state_size = params, params.state_size
        self.unalign()

    def unalign(self) -> None:
        self.matrix = np.eye(self.state_size, dtype=np.float32)
        self.offset = np.zeros(self.state_size, np.float32)

    def advance(self, batch: Observation, memory: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        states, memory = self._outputs(batch, memory)
        return states @ self.matrix + self.offset, memory

    def estimate(self, observation: Observation, state: np.ndarray) -> Estimate:
        """It never learned to do without its camera."""
        dark = "camera" in self.params.sensors and is_dark(observation.image)
        return Estimate(state, "the camera shows nothing" if dark else "", blind=dark)

    def load(self, arrays: Mapping[str, np.ndarray]) -> None:
        self.matrix = arrays["encoder.matrix"].reshape(self.matrix.shape)
        self.offset = arrays["encoder.offset"].reshape(self.offset.shape)

    def _outputs(self, batch: Observation, memory: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        raise NotImplementedError


class StoredEncoder(NetworkEncoder):
    """What `build_network` makes for the thesis or for PCA, with no TensorFlow."""

    def load(self, arrays: Mapping[str, np.ndarray]) -> None:
        super().load(arrays)
        self._arrays = arrays
        self.states(Observation.stack([PLACEHOLDER]))  # the shapes must fit

    def _outputs(self, batch: Observation, memory: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        image, sensors = batch.image * np.float32(1 / 255), sorted(set(self.params.sensors))
        if self.params.method == "pca":
            parts = [_rows(image) if name == "camera" else batch.scan / MAX_RANGE for name in sensors]
        else:
            parts = [self._camera(image) if name == "camera" else self._lidar(batch.scan) for name in sensors]
        return affine(self._layer("out"), np.concatenate(parts, axis=1)), memory

    def _camera(self, image: np.ndarray) -> np.ndarray:
        gamma, beta, mean, variance = (
            self._arrays[f"encoder.camera_norm.{name}"]
            for name in ("gamma", "beta", "moving_mean", "moving_variance")
        )
        normed = (self._conv("camera_conv0", image, 2) - mean) * (gamma / np.sqrt(variance + 1e-3)) + beta
        hidden = relu(self._layer("camera_hidden"), _rows(self._conv("camera_conv1", normed, 2)))
        return affine(self._layer("camera_out"), hidden)

    def _lidar(self, scan: np.ndarray) -> np.ndarray:
        return affine(self._layer("lidar_out"), _rows(self._conv("lidar_conv", scan[..., None], 1)))

    def _conv(self, name: str, values: np.ndarray, stride: int) -> np.ndarray:
        kernel, bias = self._layer(name)
        axes = tuple(range(1, kernel.ndim - 1))
        windows = sliding_window_view(values, kernel.shape[:-2], axes)  # type: ignore[call-overload]
        windows = windows[:, ::stride, ::stride] if stride > 1 else windows
        return np.maximum(np.tensordot(windows, np.moveaxis(kernel, -2, 0), kernel.ndim - 1) + bias, 0)

    def _layer(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        return layer_of(self._arrays, f"encoder.{name}")


def _rows(values: np.ndarray) -> np.ndarray:
    return values.reshape(len(values), -1)
