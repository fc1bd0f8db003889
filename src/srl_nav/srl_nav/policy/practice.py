"""Double DQN by practice in the robot's map. Rewards come from that map, never from the true pose."""

from collections.abc import Callable, Mapping

import numpy as np

from srl_nav.experience.replay import PrioritisedReplay
from srl_nav.mapping.map import Map
from srl_nav.networks import inference, load_weights, weights_of
from srl_nav.params.schema import Params
from srl_nav.policy.double_dqn import DoubleDqn
from srl_nav.policy.goal_features import FEATURES, feasible_commands
from srl_nav.policy.practice_ground import PracticeGround
from srl_nav.policy.q_policy import build_q_network

_ROBOTS = 512
_BATCH = 256
_UPDATES_PER_ROUND = 10
_TARGET_EVERY = 8  # rounds
_EPSILON = 0.3
_RESTART_CHANCE = 0.1
_REPLAY_ROUNDS = 200
_LEARNING_RATE = 0.002
_CRASH_REWARD = -12.0


class Practice:
    """Many imagined robots drive to a set of goals. A step earns 0 at best, and -1 if it gains no ground."""

    def __init__(
        self, place: Map, params: Params, rng: np.random.Generator, start: Mapping[str, np.ndarray]
    ) -> None:
        """`start` may hold a Q-network to begin with."""
        self._params, self._rng = params, rng
        self._ground = PracticeGround(place, params, rng)
        self._moves = feasible_commands(params) * params.task.step_interval
        self._network, target = (
            build_q_network(FEATURES, params.practice.hidden, len(self._moves), rng) for _ in "ab"
        )
        if "q.out.kernel" in start:
            load_weights(self._network, start, "q")
        self._dqn, self._q = (
            DoubleDqn(self._network, target, _LEARNING_RATE, l2=0.0),
            inference(self._network),
        )
        self._replay = PrioritisedReplay(_ROBOTS * _REPLAY_ROUNDS)

    def arrays(self) -> dict[str, np.ndarray]:
        return weights_of(self._network, "q")

    def run(self, updates: int, progress: Callable[[float], None]) -> float:
        """Return the last mean squared error."""
        poses, which = self._ground.starts(_ROBOTS)
        features, rounds, loss = self._ground.features(poses, which), -(-updates // _UPDATES_PER_ROUND), 0.0
        for done in range(rounds):
            progress(done / rounds)
            poses, which, features = self._drive(poses, which, features)
            self._dqn.optimiser.learning_rate.assign(
                _LEARNING_RATE * min(1.0, 0.02 + 2 * (1 - done / rounds))
            )
            loss = self._learn()
            if done % _TARGET_EVERY == 0:
                self._dqn.copy_to_target()
        return loss

    def _drive(self, poses: np.ndarray, which: np.ndarray, s_tm1: np.ndarray) -> tuple[np.ndarray, ...]:
        """One step of every robot."""
        rng, ground = self._rng, self._ground
        explores = rng.random(_ROBOTS) < _EPSILON
        a_tm1 = np.where(
            explores, rng.integers(len(self._moves), size=_ROBOTS), self._q(s_tm1).argmax(axis=1)
        )
        reached, crashed = ground.move(poses, self._moves[a_tm1])
        gained, arrived = (
            ground.way_left(poses, which) - ground.way_left(reached, which),
            ground.arrived(reached, which),
        )
        r_t = np.clip(gained / np.abs(self._moves[:, 0]).max(), -2.0, 1.0) - 1
        r_t, s_t = (
            np.where(crashed, _CRASH_REWARD, np.where(arrived, 0.0, r_t)),
            ground.features(reached, which),
        )
        discount_t = self._params.practice.gamma * ~(crashed | arrived)
        self._replay.add({"s_tm1": s_tm1, "a_tm1": a_tm1, "r_t": r_t, "discount_t": discount_t, "s_t": s_t})
        over, which = crashed | arrived | (rng.random(_ROBOTS) < _RESTART_CHANCE), which.copy()
        reached[over], which[over] = ground.starts(int(over.sum()))
        s_t[over] = ground.features(reached[over], which[over])
        return reached, which, s_t

    def _learn(self) -> float:
        rows, weights = self._replay.sample_by_priority(self._rng, _BATCH * _UPDATES_PER_ROUND)
        s_tm1, a_tm1, r_t, discount_t, s_t = (
            self._replay[name][rows] for name in ("s_tm1", "a_tm1", "r_t", "discount_t", "s_t")
        )
        errors = self._dqn.update([s_tm1], a_tm1, r_t, discount_t, [s_t], weights, _UPDATES_PER_ROUND)
        self._replay.set_errors(rows, errors)
        return float(np.mean(weights * errors**2))
