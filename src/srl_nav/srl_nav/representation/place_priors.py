"""Lets extra priors train the place encoder too. A view's state is the mean of its strips' states."""

from collections.abc import Sequence

import numpy as np

from srl_nav.errors import FitError
from srl_nav.experience.steps import at_moments, replay_of, sample_sequences, sequence_arrays, steps_along
from srl_nav.geometry.poses import between
from srl_nav.networks import keras, tf
from srl_nav.params.schema import Params
from srl_nav.representation.priors import Sequences
from srl_nav.representation.priors.menu import Priors, sequences_of
from srl_nav.representation.strips import FEATURES, STRIPS, features, strips_of
from srl_nav.sensing.observation import Observation

_STEPS = 64  # in a batch
_LONGEST_STEP = 0.5  # m; the keyframes of a longer one are not neighbours in the drive


class PlacePriors:
    """The sequences run along the keyframes, and their rewards are those of a drive home."""

    def __init__(
        self,
        views: Sequence[Observation],
        poses: np.ndarray,
        encoder: keras.Model,
        params: Params,
        rng: np.random.Generator,
    ) -> None:
        self._encoder, self._params, self._rng = encoder, params.representation, rng
        odom = np.array([view.odom for view in views])
        motions = between(odom[:-1], odom[1:])
        agrees = np.abs(motions - between(poses[:-1], poses[1:])).max(axis=1) < 0.15
        joined = np.append(False, agrees & (np.hypot(*motions.T[:2]) < _LONGEST_STEP))
        if not joined.any():
            raise FitError("representation.extra_priors: the drive has no unbroken steps to give them")
        self._replay, strips = replay_of(steps_along(views, poses, joined, params)), _strips(views, params)
        self._replay.set_columns({"strips": strips[:-1][joined[1:]], "next_strips": strips[joined]})
        self.priors = Priors(
            self._params.chosen_priors, encoder.output.shape[1], len(params.task.speeds), rng
        )
        self.priors.build(lambda: self._sequences(self.batch()))

    def batch(self) -> dict[str, np.ndarray]:
        rows = sample_sequences(self._replay, self._rng, _STEPS, self._params.sequence, len(self._replay))
        return sequence_arrays(self._replay, rows) | {"strips": at_moments(self._replay, "strips", rows)}

    def losses(self, batch: dict[str, tf.Tensor]) -> list[tf.Tensor]:
        return self.priors.losses(self._sequences(batch))

    def _sequences(self, batch: dict[str, tf.Tensor]) -> Sequences:
        inputs, shares = tf.split(batch["strips"], [FEATURES, 1], axis=-1)
        states = self._encoder(tf.reshape(inputs, (-1, FEATURES)))
        states = tf.reshape(states, (-1, inputs.shape[1], STRIPS, states.shape[-1]))
        return sequences_of(batch, tf.reduce_sum(states * shares, axis=2), self._encoder, self._params)


def _strips(views: Sequence[Observation], params: Params) -> np.ndarray:
    """By view and strip, the encoder's inputs and then the strip's share in the mean."""
    result = np.zeros((len(views), STRIPS, FEATURES + 1), np.float32)
    for own, view in zip(result, views, strict=True):
        pixels, depths, _ = strips_of(view, params.robot)
        own[: len(depths), :-1], own[: len(depths), -1] = (
            features(pixels, depths, params.robot),
            1 / max(len(depths), 1),
        )
    return result
