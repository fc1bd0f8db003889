"""The thesis's suggested remedy for the dip after an update: normalise, and align to the old state."""

import numpy as np
from scipy.linalg import orthogonal_procrustes


def normalise_and_align(states: np.ndarray, previous: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    """Matrix and offset that give `states` zero mean and unit mean variance, rotated towards `previous`.

    One scale serves all dimensions, so those that the priors left empty do not become loud noise.
    """
    mean = states.mean(axis=0)
    centred = states - mean
    rotation = np.eye(states.shape[1])
    if previous is not None:
        rotation, _ = orthogonal_procrustes(centred, previous - previous.mean(axis=0))
    matrix = rotation / max(float(centred.std()), 1e-6)
    return matrix.astype(np.float32), (-mean @ matrix).astype(np.float32)
