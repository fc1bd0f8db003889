"""The default recipe's encoder. It says how likely each place is to look as the camera shows."""

from collections.abc import Callable, Mapping
from typing import Protocol

import numpy as np
from scipy.spatial import KDTree
from scipy.special import logsumexp

from srl_nav.dense import forward, layers_of
from srl_nav.params.schema import RobotParams
from srl_nav.representation.strips import FEATURES, Strips, features, patches_at, spots_of
from srl_nav.sensing.observation import Observation

# For each pose and strip, the log of how much likelier the strip is there than anywhere. NaN is no opinion.
Likelihood = Callable[[np.ndarray], np.ndarray]
DECISIVE = 2.5  # a difference of those logs that counts as a vote


class Places(Protocol):
    def likelihood(self, observation: Observation, strips: Strips) -> Likelihood: ...

    def differences(self, shift: np.ndarray) -> np.ndarray:
        """The spots of the map that look unlike those onto which the pose `shift` carries them."""


class PlaceEncoder:
    """A network maps each strip to a small state, and each patch of surface has a learned state too."""

    def __init__(self, arrays: Mapping[str, np.ndarray], robot: RobotParams) -> None:
        self._robot, self._layers = robot, layers_of(arrays, "encoder")
        self._patches, self._states = arrays["encoder.patches"], arrays["encoder.patch_states"]
        self.log_ratios(np.zeros((1, FEATURES), np.float32)).reshape(
            len(self._patches)
        )  # the shapes must fit

    def log_ratios(self, inputs: np.ndarray) -> np.ndarray:
        """For each strip and patch."""
        logits = 2 * forward(self._layers, inputs) @ self._states.T - np.square(self._states).sum(axis=1)
        return logits - logsumexp(logits, axis=1, keepdims=True) + np.log(len(self._states))

    def likelihood(self, observation: Observation, strips: Strips) -> Likelihood:
        ratios = self.log_ratios(features(strips.pixels, strips.depths, self._robot))

        def at(poses: np.ndarray) -> np.ndarray:
            rows, known = self._rows_of(patches_at(poses, strips.spots))
            return np.where(known, ratios[np.arange(len(ratios)), rows], np.nan)

        return at

    def differences(self, shift: np.ndarray) -> np.ndarray:
        spots = spots_of(self._patches)
        rows, known = self._rows_of(patches_at(shift[None], spots)[0])
        return spots[known & (np.square(self._states - self._states[rows]).sum(axis=1) > 2 * DECISIVE)]

    def _rows_of(self, patches: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        rows = np.minimum(np.searchsorted(self._patches, patches), len(self._patches) - 1)
        return rows, self._patches[rows] == patches


def with_unseen_patches(
    new: Mapping[str, np.ndarray], old: Mapping[str, np.ndarray]
) -> dict[str, np.ndarray]:
    """A patch that only the old encoder knows takes the new state of those that looked just like it."""
    if not ("encoder.patches" in new and "encoder.patches" in old):
        return dict(new)
    (patches, states), (old_patches, old_states) = (
        (each["encoder.patches"], each["encoder.patch_states"]) for each in (new, old)
    )
    _, ours, theirs = np.intersect1d(patches, old_patches, return_indices=True)
    unseen = np.flatnonzero(~np.isin(old_patches, patches))
    gaps, rows = KDTree(old_states[theirs]).query(old_states[unseen], 5, distance_upper_bound=0.5)
    has_twins = np.isfinite(gaps).all(axis=1)
    patches = np.concatenate([patches, old_patches[unseen[has_twins]]])
    states = np.concatenate([states, np.median(states[ours[rows[has_twins]]], axis=1)])
    return {**new, "encoder.patches": np.sort(patches), "encoder.patch_states": states[patches.argsort()]}
