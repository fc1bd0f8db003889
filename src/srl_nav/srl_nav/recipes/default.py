"""`classical` with three networks: one tells look-alike places apart, one sees low things, one drives."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import numpy as np

from srl_nav.errors import InputError
from srl_nav.floor.calibration import calibrate
from srl_nav.floor.inputs import Mount
from srl_nav.floor.network import FloorNetwork
from srl_nav.floor.watch import FloorWatch, NoWatch
from srl_nav.params.schema import Params
from srl_nav.plugins import require_priors
from srl_nav.policy.follower import Follower
from srl_nav.policy.q_follower import QFollower
from srl_nav.recipes.classical import Classical, Report
from srl_nav.representation.place_encoder import PlaceEncoder, Places
from srl_nav.representation.pose_regressor import PoseRegressor
from srl_nav.storage.annotations import NO_ANNOTATIONS, Annotations
from srl_nav.storage.checkpoint import Arrays
from srl_nav.storage.migrations import SHIPPED_FLOOR, shipped_policy
from srl_nav.storage.model import Model
from srl_nav.training.joining import Mapped
from srl_nav.training.learners.base import Progress


class Default(Classical):
    """TensorFlow is imported only to fit."""

    def __init__(self, params: Params, annotations: Annotations = NO_ANNOTATIONS) -> None:
        super().__init__(params, annotations)
        self.looks_around = "camera" in params.representation.sensors and not params.sees_true_pose

    def require_can_start(self, start: Model | None) -> None:
        super().require_can_start(start)
        require_priors(self.params.representation.chosen_priors)

    def places(self, model: Model) -> Places | None:
        if "regressor.out.kernel" in model.arrays:
            return PoseRegressor(model.arrays)
        return PlaceEncoder(model.arrays, model.params.robot) if "encoder.patches" in model.arrays else None

    def controller(self, model: Model) -> Callable[[], Follower] | None:
        return partial(QFollower, model.params, model.arrays) if model.has_policy else None

    def learn_places(self, mapped: Mapped, effort: float, progress: Progress) -> tuple[Arrays, Report]:
        if not self.looks_around:
            return {}, {}
        from srl_nav.representation.place_fitting import fit_places

        params, shown = self.params, partial(progress, "Fitting the encoder")
        batches, rng = (
            max(1, round(effort * params.motion.batches)),
            np.random.default_rng([params.training.seed, 2]),
        )
        arrays, report = fit_places(mapped.keyframes, mapped.map.poses, params, batches, rng, shown)
        if params.watches_floor and (mount := calibrate(mapped.keyframes, params.robot)):
            arrays["camera.mount"] = np.array(mount)
            report |= {"camera_pitch": mount.pitch, "camera_height": mount.height}
        return arrays, report

    def floor_watch(self, arrays: Mapping[str, np.ndarray]) -> Callable[[], NoWatch]:
        if not self.params.watches_floor:
            return NoWatch
        mount = (
            Mount(*arrays["camera.mount"].clip((-1, 0.01), 2).tolist()) if "camera.mount" in arrays else None
        )
        return partial(FloorWatch, self.params.robot, FloorNetwork(dict(np.load(SHIPPED_FLOOR))), mount)

    def driving_network(self, start: Model | None) -> Arrays:
        """A run that starts from another keeps that one's own network, whose file may be gone."""
        name = self.params.practice.policy
        if name == "shipped":
            return shipped_policy()
        if start and start.has_policy and start.params.practice.policy == name:
            return start.policy
        source = Model.load(Path(name).expanduser())
        try:
            QFollower(self.params, source.policy)
        except (KeyError, ValueError):
            raise InputError(f"practice.policy: {name} holds no network from srl-nav train-policy") from None
        return source.policy
