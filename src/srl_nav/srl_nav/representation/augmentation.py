"""Variations of light and scans that the encoder must see through."""

import numpy as np

from srl_nav.sensing.scan import MAX_RANGE, MIN_RANGE


def vary_light(patches: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Brightness from 25% to 170%, a tint, noise, and now and then a covered camera."""
    count = len(patches)
    gain = np.exp(rng.uniform(np.log(0.25), np.log(1.7), (count, 1)) * (rng.random((count, 1)) < 0.6))
    gain = gain * rng.normal(1.0, 0.08, (count, 3)) * (rng.random((count, 1)) > 0.04)
    noise = 0.015 * rng.standard_normal(patches.shape, np.float32)
    return np.clip(patches * gain[:, None, None].astype(np.float32) + noise, 0.0, 1.0)


def vary_scans(scans: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Noise on all; on some, lost echoes, an LDS-01's short range, or something new in the room."""
    count, beams = scans.shape
    varied = np.where(scans < MAX_RANGE, scans + 0.01 * rng.standard_normal(scans.shape, np.float32), scans)

    def some(share: float) -> np.ndarray:
        return rng.random((count, 1)) < share

    in_way = some(0.15) & ((np.arange(beams) - rng.integers(beams, size=(count, 1))) % beams < 3)
    varied = np.where(in_way, varied * rng.uniform(0.3, 1.0, (count, 1)), varied)
    lost = (some(0.15) & (rng.random(scans.shape) < 0.08)) | (some(0.1) & (varied > 3.5))
    return np.clip(np.where(lost, MAX_RANGE, varied), MIN_RANGE, MAX_RANGE).astype(np.float32)
