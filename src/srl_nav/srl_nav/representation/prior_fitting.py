"""Fits the thesis's encoder to its four priors (its Algorithm 7)."""

import numpy as np

from srl_nav.errors import FitError
from srl_nav.experience.replay import Replay
from srl_nav.networks import adam, compiled, squared_weights, tf
from srl_nav.params.schema import RepresentationParams
from srl_nav.representation import priors
from srl_nav.representation.pairing import select_pairs
from srl_nav.representation.thesis_encoder import ThesisEncoder

PRIORS = ("temporal", "proportionality", "repeatability", "causality")


class PriorFitter:
    def __init__(self, encoder: ThesisEncoder, params: RepresentationParams) -> None:
        self._network, self._params = encoder.network, params
        self._optimiser = adam(self._network, params.learning_rate)
        self._step = compiled(self._descend)

    def update(self, replay: Replay, rng: np.random.Generator) -> dict[str, float]:
        """Train on the latest steps, and return each prior's loss over the last batches."""
        params, losses = self._params, []
        pool = replay.latest(params.buffer)
        for _ in range(params.batches):
            rows = rng.choice(pool, min(params.batch_size, len(pool)), replace=False)
            pairs = select_pairs(
                *(replay[name][rows] for name in ("action", "reward", "reward_change")), params
            )
            images = np.concatenate([replay["image"][rows], replay["next_image"][rows]])
            scans = np.concatenate([replay["scan"][rows], replay["next_scan"][rows]])
            losses.append(self._step(images, scans, *pairs))
        if not np.isfinite(losses).all():
            raise FitError("the encoder's loss is not finite; lower representation.learning_rate")
        return dict(zip(PRIORS, np.mean(losses[-10:], axis=0).tolist(), strict=True))

    def _descend(
        self, images: tf.Tensor, scans: tf.Tensor, alike: tf.Tensor, different: tf.Tensor
    ) -> tf.Tensor:
        weights = self._network.trainable_weights
        with tf.GradientTape() as tape:
            s_t, s_tp1 = tf.split(self._network([images, scans], training=True), 2)
            ds = s_tp1 - s_t
            losses = tf.stack(
                [
                    priors.temporal_coherence(ds),
                    priors.proportionality(ds, alike),
                    priors.repeatability(s_t, ds, alike),
                    priors.causality(s_t, different),
                ]
            )
            total = tf.reduce_sum(losses * [getattr(self._params, f"{name}_weight") for name in PRIORS])
            total += self._params.l2 * squared_weights(self._network)
        self._optimiser.apply(tape.gradient(total, weights), weights)
        return losses
