"""Runs a stored dense network in NumPy. At these sizes a call into any runtime takes longer than the sums."""

from collections.abc import Mapping

import numpy as np

Layer = tuple[np.ndarray, np.ndarray]


def layer_of(arrays: Mapping[str, np.ndarray], name: str) -> Layer:
    return arrays[f"{name}.kernel"], arrays[f"{name}.bias"]


def layers_of(arrays: Mapping[str, np.ndarray], prefix: str) -> list[Layer]:
    """`hidden0`, `hidden1` and so on, then `out`."""
    count = sum(name.startswith(f"{prefix}.hidden") and name.endswith(".kernel") for name in arrays)
    return [layer_of(arrays, f"{prefix}.{name}") for name in (*(f"hidden{n}" for n in range(count)), "out")]


def relu(layer: Layer, values: np.ndarray) -> np.ndarray:
    return np.maximum(affine(layer, values), 0)


def forward(layers: list[Layer], values: np.ndarray) -> np.ndarray:
    for layer in layers[:-1]:
        values = relu(layer, values)
    return affine(layers[-1], values)


def affine(layer: Layer, values: np.ndarray) -> np.ndarray:
    """One row goes past BLAS, whose threads would spin on a core between scans."""
    return (np.einsum("i,ij", values, layer[0]) if values.ndim == 1 else values @ layer[0]) + layer[1]
