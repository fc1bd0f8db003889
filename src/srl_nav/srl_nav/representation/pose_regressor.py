"""The encoder of a format 1 model, which guesses one pose and its own doubt."""

from collections.abc import Mapping

import numpy as np

from srl_nav.dense import forward, layer_of, layers_of, relu
from srl_nav.geometry.poses import between, state_to_pose
from srl_nav.representation.place_encoder import DECISIVE, Likelihood
from srl_nav.representation.strips import Strips
from srl_nav.sensing.image import image_patches
from srl_nav.sensing.observation import PLACEHOLDER, Observation

_SURE = -1.5  # a doubt of 18%


class PoseRegressor:
    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        sensors = [name for name in ("camera", "lidar") if f"regressor.{name}.kernel" in arrays]
        self._branches = {name: layer_of(arrays, f"regressor.{name}") for name in sensors}
        self._layers = layers_of(arrays, "regressor")
        self._guess(PLACEHOLDER).reshape(5)  # the shapes must fit

    def likelihood(self, observation: Observation, strips: Strips) -> Likelihood:
        guess = self._guess(observation)

        def at(poses: np.ndarray) -> np.ndarray:
            near = (np.abs(between(state_to_pose(guess[:4]), poses)) < 0.5).all(axis=1, keepdims=True)
            opinion = np.full(len(strips.spots), DECISIVE if guess[4] < _SURE else np.nan)
            return np.where(near, opinion, -opinion)

        return at

    def differences(self, shift: np.ndarray) -> np.ndarray:
        return np.zeros((0, 3))

    def _guess(self, observation: Observation) -> np.ndarray:
        patches, scan = image_patches(observation.image[None]).ravel(), np.clip(observation.scan, 0.1, 5.0)
        inputs = {
            "camera": (patches - patches.mean()) / (patches.mean() + 0.05),
            "lidar": np.concatenate([scan / 1.5 - 1, np.log(scan)]),
        }
        return forward(
            self._layers,
            np.concatenate([relu(layer, inputs[name]) for name, layer in self._branches.items()]),
        )
