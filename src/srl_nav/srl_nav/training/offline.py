"""One method on one recorded drive: fit the encoder, freeze it, and fit a goal-conditioned double DQN."""

from collections.abc import Callable, Mapping

import numpy as np

from srl_nav.experience.replay import Replay
from srl_nav.geometry.poses import pose_to_state, to_frame
from srl_nav.networks import weights_of
from srl_nav.params.loading import override
from srl_nav.params.schema import Params
from srl_nav.policy.double_dqn import DoubleDqn
from srl_nav.representation.alignment import normalise_and_align
from srl_nav.representation.thesis_network import KerasEncoder
from srl_nav.storage.model import Model
from srl_nav.training.learners.alternating import AlternatingLearner
from srl_nav.training.learners.base import no_progress

_TARGET_EVERY = 50  # updates
# Rewards. Standing costs more than backing off, or the policy would wait before the box for ever.
_PER_METRE, _STANDING, _ARRIVAL, _CRASH = 10.0, -3.0, 5.0, -12.0
_PER_RADIAN = 0.1  # m
_CROWDED, _ROOM = 6.0, 0.5  # nearer than this many m, an echo costs; a crash alone is too sharp to learn
_NEAR_GOALS, _NEAR = 0.4, 0.3  # the share of goals that are drawn round the robot, and their sigma in m

Inputs = Callable[[np.ndarray, str, np.ndarray], list[np.ndarray]]


class Hindsight:
    """Gives recorded steps new goals. The poses serve the rewards, and nothing else."""

    def __init__(self, steps: Mapping[str, np.ndarray], params: Params, rng: np.random.Generator) -> None:
        self._steps, self._params, self._rng = steps, params, rng

    def fit(self, dqn: DoubleDqn, inputs: Inputs, updates: int) -> None:
        settings = self._params.policy
        for done in range(0, updates, _TARGET_EVERY):
            dqn.optimiser.learning_rate.assign(settings.learning_rate * min(1.0, 2 * (1 - done / updates)))
            self.update(dqn, inputs, _TARGET_EVERY)
            dqn.copy_to_target()

    def update(self, dqn: DoubleDqn, inputs: Inputs, batches: int) -> np.ndarray:
        steps, task, rng, count = (
            self._steps,
            self._params.task,
            self._rng,
            batches * self._params.policy.batch_size,
        )
        rows, others = rng.integers(len(steps["pose"]), size=(2, count))
        before, after, crashed = steps["pose"][rows], steps["next_pose"][rows], steps["crashed"][rows]
        is_near, nearby = (
            rng.random((count, 1)) < _NEAR_GOALS,
            before[:, :2] + rng.normal(0, _NEAR, (count, 2)),
        )
        goals = np.where(is_near, nearby, steps["pose"][others, :2]).astype(np.float32)
        arrived = np.linalg.norm(goals - after[:, :2], axis=1) <= task.goal_radius
        stood = np.linalg.norm(after[:, :2] - before[:, :2], axis=1) < 0.02
        progress = _PER_METRE * (_way_left(before, goals) - _way_left(after, goals)) + _STANDING * stood
        progress -= _CROWDED * np.maximum(1 - steps["next_scan"][rows].min(axis=1) / _ROOM, 0)
        rewards = np.select([crashed, arrived], [_CRASH, _ARRIVAL], progress)
        discounts = self._params.policy.gamma * ~(crashed | arrived)
        s_tm1, s_t = inputs(rows, "", goals), inputs(rows, "next_", goals)
        return dqn.update(s_tm1, steps["action"][rows], rewards, discounts, s_t, batches=batches)


def _way_left(poses: np.ndarray, goals: np.ndarray) -> np.ndarray:
    """A turn counts too, or left and right would be so close in value that the greedy policy dithers."""
    ahead, left = to_frame(poses, goals).T
    return np.hypot(ahead, left) + _PER_RADIAN * np.abs(np.arctan2(left, ahead))


def fit_offline(
    steps: Mapping[str, np.ndarray], held_out: Mapping[str, np.ndarray], params: Params
) -> tuple[Model, np.ndarray, list[dict], float]:
    """The model, its held-out states, the encoder's losses, and the mean held-out TD error."""
    count, settings = len(steps["pose"]), params.representation
    learner = AlternatingLearner(
        override(params, {"policy.buffer": count, "representation.buffer": count}), no_progress
    )
    learner.replay.add(
        _sensed(steps)
        | {name: np.zeros((count, learner.agent.state_size), np.float32) for name in ("state", "next_state")}
    )
    encoder, rng = learner.agent.encoder, np.random.default_rng([params.training.seed, 19])
    if isinstance(encoder, KerasEncoder):
        if settings.method == "end_to_end":  # Q trains it for as many batches as a prior would
            Hindsight(steps, params, learner.rng).fit(
                learner.dqn, learner.inputs, settings.updates * settings.batches
            )
        else:
            for _ in range(settings.updates):
                learner.update_encoder()
        encoder.unalign()
        encoder.matrix, encoder.offset = normalise_and_align(encoder.states_of_steps(learner.replay)[0], None)

    def states_of(part: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
        if params.sees_true_pose:
            return {prefix: pose_to_state(part[f"{prefix}pose"]) for prefix in ("", "next_")}
        (replay := Replay(len(part["pose"]))).add(_sensed(part))
        return dict(zip(("", "next_"), encoder.states_of_steps(replay), strict=True))

    def inputs_of(states: dict[str, np.ndarray]) -> Inputs:
        return lambda rows, prefix, goals: [learner.agent.policy.features(states[prefix][rows], goals)]

    network, target = (learner.agent.new_q_network(rng) for _ in "ab")
    dqn, unseen = (
        DoubleDqn(network, target, params.policy.learning_rate, params.policy.l2),
        states_of(held_out),
    )
    Hindsight(steps, params, rng).fit(dqn, inputs_of(states_of(steps)), params.policy.offline_updates)
    model = Model(params, encoder.arrays() | weights_of(network, "q"))
    dqn.optimiser.learning_rate.assign(0.0)
    errors = Hindsight(held_out, params, rng).update(dqn, inputs_of(unseen), _TARGET_EVERY)
    return model, unseen[""], learner.fits, float(np.abs(errors).mean())


def _sensed(steps: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {name: values for name, values in steps.items() if not name.endswith("pose")}
