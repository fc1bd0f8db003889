"""Fits an encoder to its priors. With the thesis's four alone, this is its Algorithm 7."""

from functools import cache, partial

import numpy as np

from srl_nav.errors import FitError
from srl_nav.experience.replay import Replay
from srl_nav.experience.steps import blank_steps, sample_sequences, sequence_arrays
from srl_nav.networks import Adam, compiled, squared_weights, tf
from srl_nav.params.priors import THESIS, THESIS_PRIORS
from srl_nav.params.schema import Params
from srl_nav.representation.pairing import select_pairs
from srl_nav.representation.priors import Sequences, losses
from srl_nav.representation.priors.menu import Priors, sequences_of
from srl_nav.representation.thesis_network import KerasEncoder

Batch = dict[str, np.ndarray]


class PriorFitter:
    def __init__(self, encoder: KerasEncoder, params: Params, rng: np.random.Generator) -> None:
        self._encoder, self._params = encoder, (settings := params.representation)
        chosen = settings.chosen_priors
        self._weights = {
            name: each.weight * getattr(settings, f"{name}_weight")
            for each in chosen
            if each.name == THESIS
            for name in THESIS_PRIORS
        }
        self._has_four, others = bool(self._weights), [each for each in chosen if each.name != THESIS]
        self._others = Priors(others, settings.state_size, len(params.task.speeds), rng)
        self._weights |= self._others.weights
        self._length = settings.sequence if self._others.need_sequences or encoder.hidden_size else 1
        self._others.build(self._blank_sequences)
        self._optimiser = Adam([encoder.network, *self._others.layers], settings.learning_rate)
        self.variables = [
            *self._optimiser.variables,
            *(variable for layer in self._others.layers for variable in layer.variables),
        ]
        self._steps = cache(lambda length, training: compiled(partial(self._descend, training)))

    def update(self, replay: Replay, rng: np.random.Generator) -> dict[str, float]:
        """Train on the latest steps, and return each prior's loss over the last batches."""
        return self._run(replay, rng, self._params.batches, training=True)

    def score(self, replay: Replay, rng: np.random.Generator) -> dict[str, float]:
        """Each prior's loss, without training."""
        return self._run(replay, rng, 10, training=False)

    def _run(
        self, replay: Replay, rng: np.random.Generator, batches: int, training: bool
    ) -> dict[str, float]:
        # A sequence starts from the memory that an earlier batch left at its first step.
        hidden, history = self._no_memory(replay), []
        for _ in range(batches):
            rows, batch = self._batch(replay, rng, hidden)
            own, after = self._steps(rows.shape[1], training)(batch)
            going = replay["continued"][rows]
            hidden[(rows[going] + 1) % replay.capacity] = after[going]
            history.append(own)
        if not np.isfinite(history).all():
            raise FitError("the encoder's loss is not finite; lower representation.learning_rate")
        return dict(zip(self._weights, np.mean(history[-10:], axis=0).tolist(), strict=True))

    def _no_memory(self, replay: Replay) -> np.ndarray:
        return np.zeros((len(replay), self._encoder.hidden_size), np.float32)

    def _blank_sequences(self) -> Sequences:
        blank = blank_steps(self._length)
        _, batch = self._batch(blank, np.random.default_rng(0), self._no_memory(blank))
        return self._sequences(batch, training=False)[0]

    def _batch(
        self, replay: Replay, rng: np.random.Generator, hidden: np.ndarray
    ) -> tuple[np.ndarray, Batch]:
        settings = self._params
        rows = sample_sequences(replay, rng, settings.batch_size, self._length, settings.buffer)
        batch = sequence_arrays(replay, rows) | {"hidden": hidden[rows[:, 0]]}
        if self._has_four:
            columns = (replay[name][rows.ravel()] for name in ("action", "reward", "reward_change"))
            batch["alike"], batch["different"] = select_pairs(*columns, params=settings)  # type: ignore[misc]
        return rows, batch

    def _sequences(self, batch: Batch, training: bool) -> tuple[Sequences, tf.Tensor]:
        state, hidden = self._encoder.unroll(batch, training)
        return sequences_of(batch, state, self._encoder.network, self._params), hidden

    def _descend(self, training: bool, batch: Batch) -> tuple[tf.Tensor, tf.Tensor]:
        with tf.GradientTape() as tape:
            sequences, hidden = self._sequences(batch, training)
            own = tf.stack([*self._four(sequences, batch), *self._others.losses(sequences)])
            total = tf.reduce_sum(own * list(self._weights.values()))
            total += self._params.l2 * squared_weights(self._encoder.network)
        if training:
            self._optimiser.descend(tape, total)
        return own, hidden

    def _four(self, sequences: Sequences, batch: Batch) -> list[tf.Tensor]:
        if not self._has_four:
            return []
        s_t, s_tp1, *_ = sequences.steps
        ds, alike = s_tp1 - s_t, batch["alike"]
        return [
            losses.temporal_coherence(ds),
            losses.proportionality(ds, alike),
            losses.repeatability(s_t, ds, alike),
            losses.causality(s_t, batch["different"]),
        ]
