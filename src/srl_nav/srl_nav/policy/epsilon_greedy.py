"""When to leave the greedy action while training."""

from collections.abc import Callable

import numpy as np

from srl_nav.params.schema import Params
from srl_nav.task.actions import action_commands
from srl_nav.task.decision import Decision
from srl_nav.task.lidar_aid import avoiding_turn


class EpsilonGreedy:
    """Explores for one episode."""

    def __init__(self, params: Params, rng: np.random.Generator) -> None:
        self._params, self._rng = params.policy, rng
        self._commands = action_commands(params.task)
        self._held, self._steps_left = 0, 0

    def decide(self, scan: np.ndarray, greedy: Callable[[], Decision] | None) -> Decision:
        """With no `greedy` to ask, every action is random."""
        if not self._steps_left:
            if greedy and self._rng.random() >= self._params.epsilon:
                return greedy()
            self._held = int(self._rng.integers(len(self._commands)))
            self._steps_left = int(self._rng.integers(self._params.max_repeat)) + 1
        self._steps_left -= 1
        turn = avoiding_turn(scan, self._commands) if self._params.lidar_aid else None
        return Decision.of_action(self._commands, self._held if turn is None else turn)
