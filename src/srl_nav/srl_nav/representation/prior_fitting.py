"""Fits the thesis's encoder to its four priors (its Algorithm 7)."""

import numpy as np

from srl_nav.errors import FitError
from srl_nav.experience.replay import Replay
from srl_nav.networks import Adam, compiled, squared_weights, tf
from srl_nav.params.fields import names_in
from srl_nav.params.schema import RepresentationParams
from srl_nav.plugins import load_plugin
from srl_nav.representation import priors
from srl_nav.representation.pairing import select_pairs
from srl_nav.representation.thesis_encoder import ThesisEncoder

PRIORS = ("temporal", "proportionality", "repeatability", "causality")


class PriorFitter:
    def __init__(self, encoder: ThesisEncoder, params: RepresentationParams) -> None:
        self._network, self._params = encoder.network, params
        extras = names_in(params.extra_priors)
        self._extras = [load_plugin("priors", name, "representation.extra_priors") for name in extras]
        self._weights = {name: getattr(params, f"{name}_weight") for name in PRIORS}
        self._weights |= {f"extra_{name}": params.extra_weight for name in extras}
        self._optimiser = Adam([self._network], params.learning_rate)
        self.variables = self._optimiser.variables
        self._step = compiled(self._descend)

    def update(self, replay: Replay, rng: np.random.Generator) -> dict[str, float]:
        """Train on the latest steps, and return each prior's loss over the last batches."""
        losses = [self._step(*self._batch(replay, rng)) for _ in range(self._params.batches)]
        if not np.isfinite(losses).all():
            raise FitError("the encoder's loss is not finite; lower representation.learning_rate")
        return dict(zip(self._weights, np.mean(losses[-10:], axis=0).tolist(), strict=True))

    def score(self, replay: Replay, rng: np.random.Generator) -> dict[str, float]:
        """Each prior's loss, without training."""
        losses = [self._losses(*self._batch(replay, rng), training=False) for _ in range(10)]
        return dict(zip(self._weights, np.mean(losses, axis=0).tolist(), strict=True))

    def _batch(self, replay: Replay, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        pool = replay.latest(self._params.buffer)
        rows = rng.choice(pool, min(self._params.batch_size, len(pool)), replace=False)
        actions, rewards, changes = (replay[name][rows] for name in ("action", "reward", "reward_change"))
        images = np.concatenate([replay["image"][rows], replay["next_image"][rows]])
        scans = np.concatenate([replay["scan"][rows], replay["next_scan"][rows]])
        return images, scans, actions, rewards, *select_pairs(actions, rewards, changes, self._params)

    def _losses(self, *batch: tf.Tensor, training: bool) -> tf.Tensor:
        images, scans, actions, rewards, alike, different = batch
        s_t, s_tp1 = tf.split(self._network([images, scans], training=training), 2)
        ds = s_tp1 - s_t
        return tf.stack(
            [
                priors.temporal_coherence(ds),
                priors.proportionality(ds, alike),
                priors.repeatability(s_t, ds, alike),
                priors.causality(s_t, different),
                *(extra(priors.Steps(s_t, s_tp1, actions, rewards)) for extra in self._extras),
            ]
        )

    def _descend(self, *batch: tf.Tensor) -> tf.Tensor:
        with tf.GradientTape() as tape:
            losses = self._losses(*batch, training=True)
            total = tf.reduce_sum(losses * list(self._weights.values()))
            total += self._params.l2 * squared_weights(self._network)
        self._optimiser.descend(tape, total)
        return losses
