"""The motion prior's encoder: a pose in the home frame from one observation."""

from collections.abc import Mapping

import numpy as np

from srl_nav.geometry.poses import pose_to_state
from srl_nav.localization.localizer import PoseEstimate, PoseTracker, settle
from srl_nav.mapping.map import Room
from srl_nav.mapping.odometry import UNCALIBRATED
from srl_nav.networks import dense, inference, keras, load_weights, model_of, weights_of
from srl_nav.params.schema import Params
from srl_nav.representation.encoder import Encoder, Tracker
from srl_nav.sensing.image import PATCHES, image_patches
from srl_nav.sensing.observation import Observation
from srl_nav.sensing.scan import BEAMS


def build_network(sensors: list, rng: np.random.Generator) -> keras.Model:
    """Outputs x, y, cos, sin, and the logit of its doubt: the chance that this pose is far off."""
    ops, layers = keras.ops, keras.layers
    patches, scan = keras.Input((PATCHES, PATCHES, 3)), keras.Input((BEAMS,))
    branches = []
    if "camera" in sensors:
        flat = layers.Flatten()(patches)
        # Relative to the mean, so that the amount of light matters little and darkness reads as nothing.
        brightness = ops.mean(flat, axis=1, keepdims=True)
        branches.append(dense(64, rng, "relu", "camera")((flat - brightness) / (brightness + 0.05)))
    if "lidar" in sensors:
        branches.append(
            dense(192, rng, "relu", "lidar")(ops.concatenate([scan / 1.5 - 1, ops.log(scan)], axis=1))
        )
    features = layers.Concatenate()(branches)
    for number in range(2):
        features = dense(192, rng, "relu", f"hidden{number}")(features)
    return model_of([patches, scan], layers.Dense(5, kernel_initializer="zeros", name="out")(features))


class PoseEncoder(Encoder):
    """The network places an observation in the room, and matching its scan settles the pose."""

    state_size = 4

    def __init__(self, params: Params, rng: np.random.Generator) -> None:
        self._params = params
        self.network = build_network(params.representation.sensors, rng)
        self.calibration = UNCALIBRATED
        self.room: Room
        self._run = inference(self.network)

    def reinitialise(self, rng: np.random.Generator) -> None:
        self.network.set_weights(build_network(self._params.representation.sensors, rng).get_weights())

    def outputs(self, batch: Observation) -> np.ndarray:
        return self._run(image_patches(batch.image), np.clip(batch.scan, 0.1, 5.0))

    def estimates(self, batch: Observation) -> list[PoseEstimate]:
        rows = zip(self.outputs(batch), batch.scan, strict=True)
        return [settle(output, scan, self.room.survey) for output, scan in rows]

    def states(self, batch: Observation) -> np.ndarray:
        return pose_to_state([estimate.pose for estimate in self.estimates(batch)])

    def new_tracker(self, previous: Tracker | None = None) -> PoseTracker:
        return PoseTracker(
            self.room, self.calibration, "camera" in self._params.representation.sensors, previous
        )

    def arrays(self) -> dict[str, np.ndarray]:
        return (
            weights_of(self.network, "encoder")
            | {"calibration": self.calibration}
            | self.room.survey.arrays()
        )

    def load(self, arrays: Mapping[str, np.ndarray]) -> None:
        load_weights(self.network, arrays, "encoder")
        self.calibration = arrays["calibration"].reshape(2, 2)
        self.room = Room.from_arrays(arrays, self._params.robot)
