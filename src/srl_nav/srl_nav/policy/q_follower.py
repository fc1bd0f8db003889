"""The default controller: at each scan a double DQN picks among the actions that keep clear."""

from collections.abc import Mapping

import numpy as np

from srl_nav.dense import Layer, forward, layers_of
from srl_nav.mapping.recent_scans import Surroundings
from srl_nav.params.schema import Params
from srl_nav.planning.path import Guidance
from srl_nav.policy.features import FEATURES, features_of
from srl_nav.policy.follower import Follower
from srl_nav.policy.window import ACTIONS

_SLOWEST = 0.3  # s between scans; it has learned nothing of slower lidars
_DITHERING = 4.0  # s at a crawl with nobody about; a half turn takes less


def allowed_q_values(layers: list[Layer], features: np.ndarray) -> np.ndarray:
    return np.where(features[..., -len(ACTIONS) :] > 0, forward(layers, features), -np.inf)


class QFollower(Follower):
    def __init__(self, params: Params, arrays: Mapping[str, np.ndarray]) -> None:
        super().__init__(params)
        self._layers = layers_of(arrays, "q")
        forward(self._layers, np.zeros(FEATURES)).reshape(len(ACTIONS))  # the shapes must fit
        self._crawled_for = 0.0
        self.choices = self.own_choices = 0

    def choose(self, guidance: Guidance, around: Surroundings, allowed: np.ndarray, period: float) -> int:
        self.choices += 1
        crawls = self.last[0] < 0.05 and not len(around.moving)
        self._crawled_for = min(max(self._crawled_for + (period if crawls else -period), 0.0), 2 * _DITHERING)
        if period > _SLOWEST or self._crawled_for > _DITHERING:
            return super().choose(guidance, around, allowed, period)
        self.own_choices += 1
        features = features_of(self.build, self.last, guidance, around.ranges, allowed, period)
        return int(allowed_q_values(self._layers, features).argmax())
