"""The floor network, a small U-Net. For each column it says in which row a low thing's foot is, if any."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numba import njit

from srl_nav.dense import layer_of


def u_net(inputs: Any, conv: Callable, down: Callable, up: Callable) -> Any:
    """Written once for Keras and for NumPy. `conv` is 3x3, and is told its name and its width."""
    fine = conv(inputs, "in", 16)
    middle = conv(conv(down(fine), "down0", 32), "down1", 32)
    coarse = conv(conv(conv(down(middle), "deep0", 48), "deep1", 48), "deep2", 32)
    middle = conv(conv(middle + up(coarse), "up0", 32), "up1", 16)
    return conv(fine + up(middle), "last", 16)


class FloorNetwork:
    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self._arrays = arrays

    def chances(self, inputs: np.ndarray) -> np.ndarray:
        """By row and column. A column's fall short of 1 by the chance that it shows no low thing."""
        features = u_net(inputs, self._conv, _pooled, lambda x: x.repeat(2, axis=1).repeat(2, axis=2))
        kernel, bias = layer_of(self._arrays, "floor.out")
        odds = np.exp(np.minimum(np.einsum("c,cij->ij", kernel[:, 0], features) + bias, 60.0))
        return odds / (1 + odds.sum(axis=0))

    def _conv(self, values: np.ndarray, name: str, width: int) -> np.ndarray:
        return _conv_relu(values, *layer_of(self._arrays, f"floor.{name}"))


def _pooled(values: np.ndarray) -> np.ndarray:
    rows = np.maximum(values[:, ::2], values[:, 1::2])
    return np.maximum(rows[..., ::2], rows[..., 1::2])


@njit(cache=True, fastmath=True)
def _conv_relu(values: np.ndarray, kernel: np.ndarray, bias: np.ndarray) -> np.ndarray:
    """Each padded plane is one long row, along which the inner loop runs, so that it is vectorised."""
    channels, rows, columns = values.shape
    if kernel.shape != (3, 3, channels, len(bias)):
        raise ValueError("a kernel has the wrong shape")
    stride = columns + 2
    length = -(-rows * stride // 32) * 32
    padded, result = (
        np.zeros((channels, length + 3 * stride), np.float32),
        np.empty((len(bias), rows, columns), np.float32),
    )
    for channel in range(channels):
        for row in range(rows):
            for column in range(columns):
                padded[channel, (row + 1) * stride + column + 1] = values[channel, row, column]
    total = np.empty(length, np.float32)
    for out in range(len(bias)):
        total[:] = bias[out]
        for channel in range(channels):
            a, b, c = padded[channel], padded[channel, stride:], padded[channel, 2 * stride :]
            w0, w1, w2 = kernel[0, 0, channel, out], kernel[0, 1, channel, out], kernel[0, 2, channel, out]
            w3, w4, w5 = kernel[1, 0, channel, out], kernel[1, 1, channel, out], kernel[1, 2, channel, out]
            w6, w7, w8 = kernel[2, 0, channel, out], kernel[2, 1, channel, out], kernel[2, 2, channel, out]
            for p in range(length):
                above = w0 * a[p] + w1 * a[p + 1] + w2 * a[p + 2]
                level = w3 * b[p] + w4 * b[p + 1] + w5 * b[p + 2]
                total[p] += above + level + w6 * c[p] + w7 * c[p + 1] + w8 * c[p + 2]
        for row in range(rows):
            for column in range(columns):
                result[out, row, column] = max(total[row * stride + column], 0)
    return result
