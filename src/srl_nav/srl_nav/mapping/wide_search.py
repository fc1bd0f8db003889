"""Tries every pose within a window for a set of echoes."""

import math

import cv2
import numpy as np
from numba import njit

from srl_nav.mapping.occupancy import CELL
from srl_nav.mapping.surfaces import Surfaces

_STRIDE = 3  # cells
_STEP, _TURN_STEP = _STRIDE * CELL, 0.03  # m, rad
_REACH = 9.0  # m; further echoes would need finer turns
_LEAST, _RIVAL = 0.25, 0.88  # the best score, and the share of it that a rival may have
_IN_THE_OPEN = np.float32(0.7)
_APART = 4  # steps, from which another pose is a rival


def best_pose(
    surfaces: Surfaces, beams: np.ndarray, echoes: np.ndarray, guess: np.ndarray, shift: float, turn: float
) -> np.ndarray | None:
    """None if nothing fits, or if several poses do, as along a corridor or round a hall.

    `beams` holds the two ends of those that found the surfaces. An echo in their way counts against a pose.
    """
    echoes = echoes[np.hypot(*echoes.T) < _REACH]
    echoes = echoes[np.unique(np.rint(echoes / _STEP) @ (1e4, 1.0), return_index=True)[1]]
    if len(echoes) < 15:
        return None
    steps, turns = math.ceil(shift / _STEP) + 1, math.ceil(turn / _TURN_STEP) + 1
    field = np.maximum(1 - (surfaces.clearance[::_STRIDE, ::_STRIDE] / 0.25) ** 2, 0, dtype=np.float32)
    crossed = cv2.polylines(
        np.zeros(field.shape, np.uint8),
        np.rint((beams - surfaces.origin) / _STEP).astype(np.int32)[..., ::-1].copy(),
        False,
        (1,),
    )
    field -= _IN_THE_OPEN * (crossed & (field == 0))
    padded = np.pad(field, 2 * steps + 1)
    yaws = guess[2] + _TURN_STEP * np.arange(-turns, turns + 1)
    scores = _scores(
        padded, echoes / _STEP, (guess[:2] - surfaces.origin) / _STEP + steps + 1, yaws, 2 * steps + 1
    )
    yaw, i, j = np.unravel_index(scores.argmax(), scores.shape)
    best = scores[yaw, i, j]
    scores[tuple(slice(max(0, index - _APART + 1), index + _APART) for index in (yaw, i, j))] = 0
    if best < _LEAST * len(echoes) or scores.max() > _RIVAL * best:
        return None
    return np.array([guess[0] + _STEP * (i - steps), guess[1] + _STEP * (j - steps), yaws[yaw]])


@njit(cache=True, fastmath=True)
def _scores(
    field: np.ndarray, echoes: np.ndarray, corner: np.ndarray, yaws: np.ndarray, side: int
) -> np.ndarray:
    scores = np.zeros((len(yaws), side, side), np.float32)
    for row, yaw in enumerate(yaws):
        cos, sin = math.cos(yaw), math.sin(yaw)
        for x, y in echoes:
            i, j = round(corner[0] + cos * x - sin * y), round(corner[1] + sin * x + cos * y)
            if 0 <= i <= field.shape[0] - side and 0 <= j <= field.shape[1] - side:
                for a in range(side):
                    total, part = scores[row, a], field[i + a, j : j + side]
                    for b in range(side):
                        total[b] += part[b]
    return scores
