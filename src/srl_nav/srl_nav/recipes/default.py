"""`classical` with two networks: an encoder that tells look-alike places apart, and a double DQN."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from srl_nav.mapping.map import Map
from srl_nav.params.schema import Params
from srl_nav.policy.follower import Follower
from srl_nav.policy.q_follower import QFollower
from srl_nav.recipes.classical import Classical, Report
from srl_nav.representation.place_encoder import PlaceEncoder, Places
from srl_nav.representation.pose_regressor import PoseRegressor
from srl_nav.storage.checkpoint import Arrays
from srl_nav.storage.model import Model
from srl_nav.training.joining import Mapped
from srl_nav.training.learners.base import Progress


class Default(Classical):
    """TensorFlow is imported only to fit."""

    def __init__(self, params: Params) -> None:
        super().__init__(params)
        self.looks_around = "camera" in params.representation.sensors and not params.sees_true_pose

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
        return fit_places(mapped.keyframes, mapped.map.poses, params.robot, batches, rng, shown)

    def learn_driving(
        self, place: Map, start: Mapping[str, np.ndarray], effort: float, progress: Progress
    ) -> tuple[Arrays, Report]:
        from srl_nav.policy.practice import Practice

        practice = Practice(place, self.params, np.random.default_rng([self.params.training.seed, 3]), start)
        loss = practice.run(
            max(1, round(effort * self.params.practice.updates)), partial(progress, "Practising")
        )
        return practice.arrays(), {"q_loss": loss}
