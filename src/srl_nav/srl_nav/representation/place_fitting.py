"""Fits the place encoder to two physical priors, on views whose poses come from the robot's own motion."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from scipy.spatial import KDTree

from srl_nav.errors import FitError
from srl_nav.geometry.poses import from_frame
from srl_nav.networks import Adam, compiled, dense, keras, layer_seed, tf, weights_of
from srl_nav.params.schema import Params, RobotParams
from srl_nav.representation.place_encoder import DECISIVE, PlaceEncoder
from srl_nav.representation.place_priors import PlacePriors
from srl_nav.representation.priors import losses as priors
from srl_nav.representation.strips import FEATURES, Strips, features, patches_at, strips_of
from srl_nav.sensing.image import is_dark
from srl_nav.sensing.observation import Observation

_STATE_SIZE, _HIDDEN = 6, 32
_BATCH = 192  # a strip's rivals are the other patches of its batch, so a large map costs no more
_LEARNING_RATE = 0.01
_COHERENCE = 0.01  # neighbouring patches have similar states
_PULL = 0.1  # views lie near their patch, so that the distance between two patches means something
_FEWEST_STRIPS = 30
_FEWEST_VIEWS = 2  # of a patch; one alone may have caught something beside it


def fit_places(
    views: Sequence[Observation],
    poses: np.ndarray,
    params: Params,
    batches: int,
    rng: np.random.Generator,
    progress: Callable[[float], None],
) -> tuple[dict[str, np.ndarray], dict[str, float]]:
    """The encoder's arrays and its held-out figures. There are no arrays if it tells nothing apart."""
    robot = params.robot
    lit = [
        (strips_of(view, robot), pose)
        for view, pose in zip(views, poses, strict=True)
        if not is_dark(view.image)
    ]
    if not lit:
        return {}, {"told_apart": 0.0, "mistaken": 0.0}
    strips = Strips(*map(np.concatenate, zip(*(strips for strips, _ in lit), strict=True)))
    numbers = np.concatenate([patches_at(pose[None], each.spots)[0] for each, pose in lit])
    places = np.concatenate([from_frame(pose, each.spots) for each, pose in lit])
    held_out = np.repeat(np.arange(len(lit)) % 10 == 9, [len(each.spots) for each, _ in lit])
    _, rows, counts = np.unique(numbers, return_inverse=True, return_counts=True)
    trained = ~held_out & (counts[rows] >= _FEWEST_VIEWS)
    if trained.sum() < _FEWEST_STRIPS:
        return {}, {"told_apart": 0.0, "mistaken": 0.0}
    patches, first, patch_of = np.unique(numbers[trained], return_index=True, return_inverse=True)
    centres = places[trained][first]
    neighbours = KDTree(centres).query(centres, [2])[1][:, 0] % len(patches)
    extras = partial(PlacePriors, views, poses, params=params, rng=rng)
    network = _Network(len(patches), rng, extras if params.representation.chosen_priors else None)
    pixels, depths = strips.pixels[trained], strips.depths[trained]
    # Every patch is drawn equally often, however long the robot looked at it.
    chances, losses = np.cumsum(1 / np.bincount(patch_of)[patch_of]), []
    for batch in range(batches):
        if batch % 20 == 0:
            progress(batch / batches)
            network.optimiser.learning_rate.assign(_LEARNING_RATE * min(1.0, 2 * (1 - batch / batches)))
        rows = np.searchsorted(chances, rng.random(_BATCH) * chances[-1])
        inputs = _varied(pixels[rows], depths[rows], robot, rng)
        losses.append(network.step(inputs, patch_of[rows], neighbours[patch_of[rows]]))
    if not np.isfinite(losses).all():
        raise FitError("the encoder's loss is not finite")
    arrays = network.arrays() | {"encoder.patches": patches}
    judged = np.flatnonzero(held_out & np.isin(numbers, patches))[:2000]
    ratios = PlaceEncoder(arrays, robot).log_ratios(
        features(strips.pixels[judged], strips.depths[judged], robot)
    )
    lead = ratios[np.arange(len(judged)), np.searchsorted(patches, numbers[judged]), None] - ratios
    told_apart, mistaken = (float(np.sum(side > DECISIVE) / max(lead.size, 1)) for side in (lead, -lead))
    report = dict(zip(("motion", *network.weights), np.mean(losses[-50:], axis=0).tolist(), strict=True))
    report |= {"told_apart": told_apart, "mistaken": mistaken}
    return arrays if told_apart > max(0.005, 3 * mistaken) else {}, report


def _varied(
    pixels: np.ndarray, depths: np.ndarray, robot: RobotParams, rng: np.random.Generator
) -> np.ndarray:
    """Light, tint, noise and tilt. Depth varies too, or it would learn how far off a patch was seen."""
    count = len(pixels)
    gain = np.exp(rng.uniform(np.log(0.25), np.log(1.7), (count, 1)) * (rng.random((count, 1)) < 0.6))
    gain = gain * rng.normal(1.0, 0.08, (count, 3))
    floor = rng.uniform(0.0, 0.3, (count, 1, 1)) * (pixels[:, -1:] - pixels)
    lit = np.clip((pixels + floor) * gain[:, None] + rng.normal(0.0, 0.015, pixels.shape), 0.0, 1.0)
    return features(lit, depths * rng.uniform(0.7, 1.4, count), robot, rng.uniform(-1.2, 1.2, (count, 1)))


class _Network:
    def __init__(
        self, patches: int, rng: np.random.Generator, extras: Callable[..., PlacePriors] | None
    ) -> None:
        state = strip = keras.Input((FEATURES,))
        for number in range(2):
            state = dense(_HIDDEN, rng, "relu", f"hidden{number}")(state)
        self._encoder = keras.Model(strip, dense(_STATE_SIZE, rng, name="out")(state))
        start = keras.initializers.RandomNormal(stddev=0.01, seed=layer_seed(rng))
        self._table = keras.layers.Embedding(patches, _STATE_SIZE, embeddings_initializer=start)
        self._table.build()
        self._extras = extras(encoder=self._encoder) if extras else None
        self.weights, layers = (
            (self._extras.priors.weights, self._extras.priors.layers) if self._extras else ({}, [])
        )
        self.optimiser = Adam([self._encoder, self._table, *layers], _LEARNING_RATE)
        self._step = compiled(self._descend)

    def step(self, *batch: np.ndarray) -> np.ndarray:
        """Its own loss, and then those of the extra priors."""
        return self._step(*batch, self._extras.batch() if self._extras else {})

    def arrays(self) -> dict[str, np.ndarray]:
        return weights_of(self._encoder, "encoder") | {"encoder.patch_states": self._table.get_weights()[0]}

    def _descend(
        self, inputs: tf.Tensor, patches: tf.Tensor, neighbours: tf.Tensor, sequences: dict
    ) -> tf.Tensor:
        with tf.GradientTape() as tape:
            table = self._table.embeddings.value
            own = tf.gather(table, patches)
            states = self._encoder(inputs)
            loss = priors.constancy(states, own)
            total = loss + _COHERENCE * priors.temporal_coherence(own - tf.gather(table, neighbours))
            total += _PULL * priors.temporal_coherence(states - own)
            extra = self._extras.losses(sequences) if self._extras else []
            total += sum(weight * each for weight, each in zip(self.weights.values(), extra, strict=True))
        self.optimiser.descend(tape, total)
        return tf.stack([loss, *extra])
