"""Trains the default recipe's double DQN in generated scenes. One core drives while another learns."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from srl_nav.dense import Layer, layers_of
from srl_nav.experience.replay import PrioritisedReplay, n_step_returns
from srl_nav.networks import dense, keras, tf, weights_of
from srl_nav.params.schema import Params
from srl_nav.policy.double_dqn import DoubleDqn
from srl_nav.policy.features import FEATURES
from srl_nav.policy.q_follower import allowed_q_values
from srl_nav.policy.window import ACTIONS
from srl_nav.sim.practice.drivers import ARRIVED, CRASHED, CUT_SHORT, GOING, Drivers

_SCENES, _DRIVERS, _ROUND = 8, 32, 64  # at a time; in each; steps of each between updates
_NEW_SCENE_EVERY = 3  # rounds
_BATCH, _UPDATES_PER_ROUND = 512, 64
_REPLAY, _STEPS_AHEAD = 1_500_000, 4
_LEARNING_RATE = 0.0006
_AVERAGED = 0.97  # the share of the result that a round leaves as it was
_ROBOT_STEP = 0.6  # s, to which `practice.gamma` refers


class Tally(NamedTuple):
    """Of the last few rounds, random actions included."""

    share_done: float
    crashes: float  # as a share of drives
    lost: float  # the negative reward of a second


def train_driving(
    builds: Sequence[Params], report: Callable[[Tally, dict[str, np.ndarray]], None]
) -> dict[str, np.ndarray]:
    """One network for all these robots. The first one's parameters set the training."""
    settings, (rng, driving_rng) = (
        builds[0].practice,
        np.random.default_rng([builds[0].training.seed, 3]).spawn(2),
    )
    network, target = (_q_network(settings.hidden, rng) for _ in "ab")
    dqn, replay = DoubleDqn(network, target, _LEARNING_RATE, l2=0.0), PrioritisedReplay(_REPLAY)
    rounds, fleet = -(-settings.updates // _UPDATES_PER_ROUND), _Fleet(builds, driving_rng)
    average, counts = _arrays(network), np.zeros(4)
    with ThreadPoolExecutor(1) as other_core:
        steps = fleet.drive(layers_of(average, "q"), 1.0)
        for done in range(rounds):
            arrays, share = _arrays(network), done / rounds
            driving = other_core.submit(fleet.drive, layers_of(arrays, "q"), max(0.015, 0.15 - 0.4 * share))
            replay.add(steps)
            dqn.optimiser.learning_rate.assign(_LEARNING_RATE * min(1.0, 0.05 + 1.5 * (1 - share)))
            _learn(dqn, replay, settings.gamma, rng)
            dqn.copy_to_target()
            keep = min(_AVERAGED, done / (done + 10))
            average = {name: keep * average[name] + (1 - keep) * arrays[name] for name in arrays}
            ends = steps["end"]
            counts = 0.95 * counts + [
                np.sum(ends == ARRIVED),
                np.sum(ends == CRASHED),
                steps["reward"].sum(),
                steps["period"].sum(),
            ]
            report(Tally(share, counts[1] / (counts[:2].sum() + 1e-9), -counts[2] / counts[3]), average)
            steps = driving.result()
    return average


def _q_network(hidden: Sequence[int], rng: np.random.Generator) -> keras.Model:
    """Duelling: one output is the state's value. An action that is not allowed is worth far less."""
    features = keras.Input((FEATURES,), dtype="float16")
    values = inputs = keras.ops.cast(features, "float32")
    for number, size in enumerate(hidden):
        values = dense(size, rng, "relu", f"hidden{number}")(values)
    out = keras.layers.Dense(1 + len(ACTIONS), kernel_initializer="zeros", name="out")(values)
    q = keras.layers.Lambda(lambda both: tf.matmul(both[0], _DUEL) + 1e3 * (both[1][:, -len(ACTIONS) :] - 1))
    return keras.Model([features], q([out, inputs]))


_DUEL = np.vstack([np.ones(len(ACTIONS)), 0.3 * np.eye(len(ACTIONS))]).astype(np.float32)


def _arrays(network: keras.Model) -> dict[str, np.ndarray]:
    arrays = weights_of(network, "q")
    return arrays | {name: arrays[name] @ _DUEL for name in ("q.out.kernel", "q.out.bias")}


def _learn(dqn: DoubleDqn, replay: PrioritisedReplay, gamma: float, rng: np.random.Generator) -> None:
    rows, weights = replay.sample_by_priority(rng, _BATCH * _UPDATES_PER_ROUND)
    r_t, discount_t, last = n_step_returns(
        replay, rows, _STEPS_AHEAD, gamma ** (replay["period"][rows] / _ROBOT_STEP)
    )
    s_tm1, a_tm1, s_t = replay["s_tm1"][rows], replay["action"][rows], replay["s_t"][last]
    replay.set_errors(rows, dqn.update([s_tm1], a_tm1, r_t, discount_t, [s_t], weights, _UPDATES_PER_ROUND))


class _Fleet:
    def __init__(self, builds: Sequence[Params], rng: np.random.Generator) -> None:
        self._builds, self._rng, self._rounds = builds, rng, 0
        self._scenes = [self._new_scene(number) for number in range(_SCENES)]

    def _new_scene(self, number: int) -> Drivers:
        return Drivers(self._builds[number % len(self._builds)], _DRIVERS, self._rng)

    def drive(self, layers: list[Layer], epsilon: float) -> dict[str, np.ndarray]:
        """A round of steps, each driver's in order. A random action is held for a few of them."""
        rng, count, self._rounds = self._rng, _SCENES * _DRIVERS, self._rounds + 1
        if self._rounds % _NEW_SCENE_EVERY == 0:
            self._scenes = [*self._scenes[1:], self._new_scene(self._rounds // _NEW_SCENE_EVERY)]
        features = np.concatenate([scene.features for scene in self._scenes])
        seen, steps, held = [_halved(features)], [], np.full(count, -1)
        for _ in range(_ROUND):
            q_values = allowed_q_values(layers, features)
            held = np.where(rng.random(count) < 0.3, -1, held)
            held = np.where(rng.random(count) < epsilon / 2, rng.integers(len(ACTIONS), size=count), held)
            best = q_values.argmax(axis=1)
            actions = np.where((held >= 0) & np.isfinite(q_values[np.arange(count), held]), held, best)
            results = [
                scene.step(own) for scene, own in zip(self._scenes, np.split(actions, _SCENES), strict=True)
            ]
            features, rewards, ends = map(np.concatenate, zip(*results, strict=True))
            seen.append(_halved(features))
            steps.append((actions, rewards, ends, actions == best))
        actions, rewards, ends, greedy = (np.stack(column, axis=1) for column in zip(*steps, strict=True))
        states, periods = (
            np.stack(seen, axis=1),
            np.repeat([scene.period for scene in self._scenes], _DRIVERS * _ROUND),
        )
        # After a drive that was cut short, the next state is another drive's, so this one stands in for it.
        s_t = np.where((ends == CUT_SHORT)[..., None], states[:, :-1], states[:, 1:])
        continued = (ends == GOING) & np.pad(greedy[:, 1:], ((0, 0), (0, 1)))
        columns = {"s_tm1": states[:, :-1], "s_t": s_t, "action": actions, "reward": rewards, "end": ends}
        columns |= {"terminal": ends >= ARRIVED, "continued": continued}
        flat = {name: values.reshape(-1, *values.shape[2:]) for name, values in columns.items()}
        return flat | {"period": periods.astype(np.float32)}


def _halved(features: np.ndarray) -> np.ndarray:
    return features.astype(np.float16)
