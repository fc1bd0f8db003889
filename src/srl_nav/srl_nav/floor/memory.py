"""The low things that have been seen, and the floor that has been seen to be clear."""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from srl_nav.floor.inputs import COLUMNS, HORIZON, ROWS, SPREAD

BEAMS = COLUMNS // 2
SIGHT = 1.3  # m; further off, a row is over 15 cm of floor
_NEAREST, _CLEARS_FROM, _CONTACT = 0.27, 0.2, 0.15  # m; of a foot in view, of a 3 cm thing, and of a 5 cm one
_X, _Y, _SCORE, _SEEN_AT = range(4)  # a mark's columns
_COUNTS, _TOP_SCORE, _MISS = 3.0, 9.0, 2.0
_APART = 0.025  # m between marks
_LOOKS = 200


class Sighting(NamedTuple):
    """By column, in depths from the camera."""

    foot: np.ndarray  # of the likeliest low thing
    evidence: np.ndarray  # for it; 0 if there is none
    clear: np.ndarray  # the floor is, up to here


@njit(cache=True)
def sighting_of(chances: np.ndarray, nearness: np.ndarray) -> Sighting:
    """From the network's answer. What stands at the lidar's surface is the lidar's own."""
    foot, evidence, clear = np.zeros(BEAMS), np.zeros(BEAMS), np.zeros(BEAMS)
    rows = 2 * np.arange(ROWS // 2) + 1.0 - HORIZON
    for beam in range(BEAMS):
        own, surface = chances[:, beam], 1 / (max(nearness[2 * beam], nearness[2 * beam + 1]) + 1e-6)
        peak = own.argmax()
        near = slice(max(peak - 1, 0), peak + 2)
        chance = min(own[near].sum(), 0.999)
        foot[beam] = SPREAD / max((own[near] * rows[near]).sum() / (own[near].sum() + 1e-9), 1e-3)
        if chance > 0.3 and foot[beam] < min(SIGHT, surface - 0.04):
            evidence[beam] = min(math.log(chance / (1 - chance)) + 0.9, 3.5) * min(1.0, 0.7 / foot[beam]) ** 2
        row, total = ROWS // 2 - 1, own[-1]
        while total < 0.15 and SPREAD / rows[row] < SIGHT:
            row, total = row - 1, total + own[row - 1]
        clear[beam] = 0.0 if row == ROWS // 2 - 1 else min(SPREAD / (rows[row] + 0.5), surface)
    return Sighting(foot, evidence, clear)


class LowThings:
    """`half_view` is the tangent of half the camera's angle."""

    def __init__(self, half_view: float) -> None:
        self._half_view, self._marks = half_view, np.zeros((0, 4))
        self._looks, self._count = np.zeros((_LOOKS, 3 + BEAMS)), 0

    @property
    def points(self) -> np.ndarray:
        return self._marks[self._marks[:, _SCORE] >= _COUNTS, :2]

    def see(self, camera: np.ndarray, sighting: Sighting, weight: float, now: float) -> None:
        self._marks = _updated(self._marks, camera, self._half_view, sighting, weight, now)
        self._looks[self._count % _LOOKS], self._count = (*camera, *sighting.clear), self._count + 1

    def unseen(self, points: np.ndarray) -> np.ndarray:
        """Which of them no recent view has shown to be clear."""
        return _unseen(points, self._looks[: self._count], self._half_view)

    def clear_around(self, point: np.ndarray, radius: float) -> None:
        self._marks = self._marks[np.hypot(*(self._marks[:, :2] - point[:2]).T) > radius]

    def forget_before(self, time: float) -> None:
        self._marks, self._count = self._marks[self._marks[:, _SEEN_AT] > time], 0


@njit(cache=True, inline="always")
def _in_view(camera: np.ndarray, half_view: float, x: float, y: float) -> tuple[int, float]:
    """A point's column, or -1, and its depth."""
    cos, sin, dx, dy = math.cos(camera[2]), math.sin(camera[2]), x - camera[0], y - camera[1]
    depth, left = cos * dx + sin * dy, cos * dy - sin * dx
    if depth < _CONTACT or abs(left) >= half_view * depth:
        return -1, depth
    return int((1 - left / depth / half_view) * BEAMS / 2), depth


@njit(cache=True)
def _updated(
    marks: np.ndarray, camera: np.ndarray, half_view: float, sighting: Sighting, weight: float, now: float
) -> np.ndarray:
    count, marks = len(marks), np.concatenate((marks, np.zeros((BEAMS, 4))))
    (foot, evidence, clear), in_view = sighting, np.zeros(len(marks), np.bool_)
    for row in range(count):
        mark = marks[row]
        beam, depth = _in_view(camera, half_view, mark[_X], mark[_Y])
        in_view[row], doubt = beam >= 0, 0.02 + 0.09 * depth**2
        if beam < 0 or not _CLEARS_FROM < depth < SIGHT:
            continue
        if evidence[beam] and depth > _NEAREST and abs(foot[beam] - depth) < doubt:
            mark[_SCORE], mark[_SEEN_AT] = min(mark[_SCORE] + weight * evidence[beam], _TOP_SCORE), now
            mark[:2] += 0.5 * weight * (foot[beam] / depth - 1) * (mark[:2] - camera[:2])
        elif clear[max(beam - 1, 0) : beam + 2].min() > depth + doubt:
            mark[_SCORE] -= weight * _MISS * min(1.0, 0.7 / depth) ** 2
    cos, sin = math.cos(camera[2]), math.sin(camera[2])
    for beam in np.flatnonzero(evidence):
        ahead, left = foot[beam], foot[beam] * half_view * (1 - (2 * beam + 1) / BEAMS)
        x, y = camera[0] + cos * ahead - sin * left, camera[1] + sin * ahead + cos * left
        if not (in_view[:count] & (np.hypot(marks[:count, _X] - x, marks[:count, _Y] - y) < _APART)).any():
            marks[count, _X], marks[count, _Y], marks[count, _SEEN_AT] = x, y, now
            marks[count, _SCORE], in_view[count], count = weight * evidence[beam], True, count + 1
    return marks[marks[:, _SCORE] > 0]


@njit(cache=True)
def _unseen(points: np.ndarray, looks: np.ndarray, half_view: float) -> np.ndarray:
    unseen = np.ones(len(points), np.bool_)
    for row in range(len(points)):
        for look in looks:
            beam, depth = _in_view(look, half_view, points[row, 0], points[row, 1])
            if beam >= 0 and depth < min(look[3 + beam], 1.0):
                unseen[row] = False
                break
    return unseen
