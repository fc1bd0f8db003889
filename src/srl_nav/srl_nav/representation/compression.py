"""The baselines that compress observations and know no physics: PCA and an autoencoder."""

import numpy as np
from sklearn.decomposition import PCA

from srl_nav.errors import FitError
from srl_nav.experience.replay import Replay
from srl_nav.networks import Adam, compiled, dense, keras, tf
from srl_nav.params.schema import RepresentationParams
from srl_nav.representation.thesis_network import KerasEncoder, flattened

_PCA_ROWS = 5000


class PcaFitter:
    """Sets the one layer of a linear encoder."""

    def __init__(self, encoder: KerasEncoder, params: RepresentationParams) -> None:
        self._network, self._params = encoder.network, params
        self.variables: list[tf.Variable] = []

    def update(self, replay: Replay, rng: np.random.Generator) -> dict[str, float]:
        rows = rng.permutation(replay.latest(self._params.buffer))[:_PCA_ROWS]
        values = flattened(replay["image"][rows], replay["scan"][rows], self._params).numpy()
        if min(values.shape) < self._params.state_size:
            raise FitError(f"representation.state_size: PCA has only {min(values.shape)} components to give")
        pca = PCA(self._params.state_size, svd_solver="randomized", random_state=0).fit(values)
        kernel = pca.components_.T / max(np.sqrt(pca.explained_variance_[0]), 1e-6)
        self._network.set_weights([kernel, -pca.mean_ @ kernel])
        return {"unexplained": 1 - float(pca.explained_variance_ratio_.sum())}


class AutoencoderFitter:
    """Trains the thesis's network to let a decoder redraw the observation."""

    def __init__(self, encoder: KerasEncoder, params: RepresentationParams, rng: np.random.Generator) -> None:
        self._params, inputs = params, encoder.network.inputs
        target = flattened(inputs[0], inputs[1], params)
        redrawn = dense(target.shape[1], rng)(dense(128, rng, "relu")(encoder.network.output))
        self._errors = keras.Model(inputs, redrawn - target)
        self._optimiser = Adam([self._errors], params.learning_rate)
        self._step = compiled(self._descend)
        self.variables = [*self._errors.variables, *self._optimiser.variables]

    def update(self, replay: Replay, rng: np.random.Generator) -> dict[str, float]:
        params = self._params
        batches = (replay.sample(rng, params.batch_size, params.buffer) for _ in range(params.batches))
        losses = [self._step(replay["image"][rows], replay["scan"][rows]) for rows in batches]
        if not np.isfinite(losses).all():
            raise FitError("the encoder's loss is not finite; lower representation.learning_rate")
        return {"reconstruction": float(np.mean(losses[-10:]))}

    def _descend(self, images: tf.Tensor, scans: tf.Tensor) -> tf.Tensor:
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean(tf.square(self._errors([images, scans], training=True)))
        self._optimiser.descend(tape, loss)
        return loss
