"""The low things that have been seen, and the floor that has been seen to be clear."""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from srl_nav.floor.inputs import COLUMNS, HORIZON, ROWS, SPREAD

BEAMS = COLUMNS // 2
SIGHT = 1.3  # m; further off, a row is over 15 cm of floor
_NEAREST, _CLEARS_FROM, _CONTACT = 0.27, 0.2, 0.15  # m; of a foot in view, of a 3 cm thing, and of a 5 cm one
_X, _Y, _SCORE, _SEEN_AT, _CLOSE_SCORE = range(5)  # a mark's columns
_CLOSE = 0.45  # m; from further off, the edge of a rug can pass for a thing
_GLIMPSED, _COUNTS, _TOP_SCORE, _MISS = 1.0, 3.0, 9.0, 2.0
_APART = 0.025  # m between marks
_LOOKS, _RINGS, _SPOKES = 150, 6, 33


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
        foot[beam] = _CLEARS_FROM if foot[beam] < _NEAREST else foot[beam]  # it is below the view
        if chance > 0.5 and foot[beam] < min(SIGHT, surface - 0.04):
            evidence[beam] = min(math.log(chance / (1 - chance)) + 0.1, 3.5) * min(1.0, 0.7 / foot[beam]) ** 2
        row, total = ROWS // 2 - 1, own[-1]
        while total < 0.15 and SPREAD / rows[row] < SIGHT:
            row, total = row - 1, total + own[row - 1]
        clear[beam] = 0.0 if row == ROWS // 2 - 1 else min(SPREAD / (rows[row] + 0.5), surface)
    return Sighting(foot, evidence, clear)


class LowThings:
    """`half_view` is the tangent of half the camera's angle."""

    def __init__(self, half_view: float) -> None:
        self._half_view, self._marks = half_view, np.zeros((0, 5))
        self._looks, self._count = np.zeros((_LOOKS, 3 + BEAMS)), 0

    def __len__(self) -> int:
        return len(self._marks)

    @property
    def points(self) -> np.ndarray:
        return self._marks[self._marks[:, _SCORE] >= _COUNTS, :2]

    @property
    def certain(self) -> np.ndarray:
        """Those of `points` that have been seen from close by."""
        return self._marks[self._marks[:, [_SCORE, _CLOSE_SCORE]].min(axis=1) >= _COUNTS, :2]

    @property
    def plain(self) -> np.ndarray:
        """Those of `points` that have been seen more than a few times."""
        return self._marks[self._marks[:, _SCORE] >= 2 * _COUNTS, :2]

    @property
    def is_cluttered(self) -> bool:
        """Whether it knows of a thing beyond doubt."""
        return np.count_nonzero(self._marks[:, _SCORE] >= _TOP_SCORE) >= 6

    def see(self, camera: np.ndarray, sighting: Sighting, weight: float, now: float) -> None:
        self._marks = _updated(self._marks, camera, self._half_view, sighting, weight, now)
        shown = np.where(sighting.evidence > 0, sighting.foot, np.clip(sighting.clear, 0.45, 0.75))
        self._looks[self._count % _LOOKS], self._count = (*camera, *shown), self._count + 1

    def hidden(self, pose: np.ndarray, radius: float, beyond: float, glimpses: bool = False) -> np.ndarray:
        """Points just outside this circle that no recent view has shown, and within `beyond` of a thing."""
        things = self._marks[self._marks[:, _SCORE] >= (_GLIMPSED if glimpses else _COUNTS), :2]
        return _hidden(pose, radius, beyond, things, self._looks[: self._count], self._half_view)

    def clear_around(self, point: np.ndarray, radius: float) -> None:
        self._marks = self._marks[np.hypot(*(self._marks[:, :2] - point[:2]).T) > radius]

    def doubt_around(self, point: np.ndarray, radius: float) -> None:
        """Drop the faint marks there. What is real will be seen again."""
        is_far = np.hypot(*(self._marks[:, :2] - point[:2]).T) > radius
        self._marks = self._marks[is_far | (self._marks[:, _SCORE] >= _TOP_SCORE)]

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
    count, marks = len(marks), np.concatenate((marks, np.zeros((BEAMS, 5))))
    (foot, evidence, clear), in_view = sighting, np.zeros(len(marks), np.bool_)
    for row in range(count):
        mark = marks[row]
        beam, depth = _in_view(camera, half_view, mark[_X], mark[_Y])
        in_view[row], doubt = beam >= 0, 0.02 + 0.09 * depth**2
        if beam < 0 or depth > SIGHT:
            continue
        if evidence[beam] and abs(foot[beam] - depth) < doubt:
            mark[_SCORE], mark[_SEEN_AT] = min(mark[_SCORE] + weight * evidence[beam], _TOP_SCORE), now
            mark[_CLOSE_SCORE] += weight * evidence[beam] * (depth < _CLOSE)
            mark[:2] += 0.5 * weight * (foot[beam] / depth - 1) * (mark[:2] - camera[:2])
        elif depth > _CLEARS_FROM and clear[max(beam - 1, 0) : beam + 2].min() > depth + doubt:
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
def _hidden(
    pose: np.ndarray, radius: float, beyond: float, things: np.ndarray, looks: np.ndarray, half_view: float
) -> np.ndarray:
    found, count = np.empty((_RINGS * _SPOKES, 2)), 0
    for length in radius + 0.01 + 0.05 * np.arange(_RINGS):
        for angle in pose[2] + np.linspace(-2.0, 2.0, _SPOKES):
            x, y, is_hidden = (
                pose[0] + length * math.cos(angle),
                pose[1] + length * math.sin(angle),
                beyond == np.inf,
            )
            for row in range(len(things)):
                is_hidden |= (things[row, 0] - x) ** 2 + (things[row, 1] - y) ** 2 < beyond**2
            for row in range(len(looks) - 1 if is_hidden else -1, -1, -1):
                beam, depth = _in_view(looks[row], half_view, x, y)
                if beam >= 0 and depth < looks[row, 3 + beam]:
                    is_hidden = False
                    break
            found[count, 0], found[count, 1], count = x, y, count + is_hidden
    return found[:count]
