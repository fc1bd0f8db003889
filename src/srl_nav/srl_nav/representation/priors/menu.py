"""The priors that the parameters name, shipped or plugged in, made ready for one encoder."""

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any

import numpy as np

from srl_nav.errors import InputError
from srl_nav.networks import keras, layer_seed, tf
from srl_nav.params.priors import SHIPPED_PRIORS, Choice
from srl_nav.params.schema import RepresentationParams
from srl_nav.plugins import load_plugin, plugin_names
from srl_nav.representation.priors import Prior, Sequences, Steps
from srl_nav.representation.thesis_network import flattened


class Priors:
    """By the names of their losses. Their weights exist once `losses` has been called."""

    def __init__(self, chosen: list[Choice], state_size: int, actions: int, rng: np.random.Generator) -> None:
        self.weights = {each.label: each.weight for each in chosen}
        self._priors: dict[Choice, Prior] = {}
        for choice in chosen:
            found = _find(choice)
            if isinstance(found, type) and issubclass(found, Prior):
                keras.utils.set_random_seed(layer_seed(rng))
                self._priors[choice] = found(state_size, actions)
            elif isinstance(found, type) or not callable(found):
                raise InputError(f"{choice.key}: {choice.name} is neither a function nor a subclass of Prior")
            else:
                self._priors[choice] = _Function(found, state_size, actions)
        self.layers = list(self._priors.values())

    @property
    def need_sequences(self) -> bool:
        return not all(isinstance(prior, _Function) for prior in self.layers)

    def losses(self, batch: Sequences) -> list[tf.Tensor]:
        return [tf.cast(prior.loss(batch), tf.float32) for prior in self.layers]

    def build(self, batch: Callable[[], Sequences]) -> None:
        """Makes their weights, and refuses one that would leave the encoder untouched."""
        for choice, prior in self._priors.items():
            with tf.GradientTape() as tape:
                loss = prior.loss(seen := batch())
            if not tf.is_tensor(loss) or loss.shape != ():
                raise InputError(f"{choice.key}: the loss of {choice.name} must be one TensorFlow number")
            if all(
                each is None
                for each in tape.gradient(loss, [each.value for each in seen.encoder.trainable_weights])
            ):
                raise InputError(f"{choice.key}: the loss of {choice.name} does not depend on the encoder")


def sequences_of(
    arrays: Mapping[str, Any], state: tf.Tensor, encoder: keras.Model, params: RepresentationParams
) -> Sequences:
    image, scan = tf.convert_to_tensor(arrays["image"]), tf.convert_to_tensor(arrays["scan"])
    flat = flattened(image, tf.reshape(scan, (-1, scan.shape[-1])), params)
    observation = tf.reshape(flat, (-1, scan.shape[1], flat.shape[-1]))
    rest = (tf.convert_to_tensor(arrays[name]) for name in ("odom", "action", "reward", "goal"))
    return Sequences(state, image, scan, observation, *rest, encoder=encoder)  # type: ignore[misc]


class _Function(Prior):
    """A plug-in that has no weights, and sees single steps."""

    def __init__(self, function: Callable[[Steps], tf.Tensor], state_size: int, actions: int) -> None:
        super().__init__(state_size, actions)
        self._function = function

    def loss(self, batch: Sequences) -> tf.Tensor:
        return self._function(batch.steps)


def _find(choice: Choice) -> Any:
    """A plug-in comes first, so that a stored run keeps the prior that it had."""
    if choice.name in SHIPPED_PRIORS and choice.name not in plugin_names("priors"):
        return getattr(import_module(f"{__package__}.{choice.name}"), choice.name.title().replace("_", ""))
    return load_plugin("priors", choice.name, choice.key)
