"""The default controller: a double DQN picks among the actions that keep clear, at the scan's rate."""

from collections.abc import Mapping

import numpy as np

from srl_nav.dense import forward, layers_of
from srl_nav.params.schema import Params
from srl_nav.planning.path import Guidance
from srl_nav.policy.follower import Follower
from srl_nav.policy.goal_features import FEATURES, feasible_commands, goal_features
from srl_nav.safety.guard import Command

_TIGHT = 0.09  # m beyond the radius
_APPROACH = 0.45  # m from the goal
_DITHERING = 3.0  # s of turning on the spot; a half turn takes less


class QFollower(Follower):
    """Its actions are too coarse for a tight gap or to stop on the goal, so there the follower steers."""

    def __init__(self, params: Params, arrays: Mapping[str, np.ndarray]) -> None:
        super().__init__(params)
        self._layers, self._commands = layers_of(arrays, "q"), feasible_commands(params)
        forward(self._layers, np.zeros(FEATURES)).reshape(len(self._commands))  # the shapes must fit
        self._stood_for = 0.0
        self.choices = self.own_choices = 0

    def follow(self, guidance: Guidance, scan: np.ndarray, period: float) -> Command:
        self.choices += 1
        self._stood_for = max(0.0, self._stood_for - 2 * period) if self.last[0] else self._stood_for + period
        if guidance.room < _TIGHT or np.hypot(*guidance.goal) < _APPROACH or self._stood_for > _DITHERING:
            return super().follow(guidance, scan, period)
        targets = np.array([[guidance.goal, guidance.near, guidance.far]])
        q_values = forward(self._layers, goal_features(targets, scan[None]))[0]
        speeds, turn_rates = self._commands.T
        undoes_turn = (speeds == 0) & (self.last[0] == 0) & (turn_rates * self.last[1] < 0)  # that would loop
        allowed = self.keeps_clear(self._commands, guidance.obstacles, period) & ~undoes_turn
        self.own_choices += 1
        return self.send(*self._commands[np.argmax(np.where(allowed, q_values, -np.inf))])
