"""Weighs one pose against a rival, on the same views."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from srl_nav.geometry.poses import from_frame
from srl_nav.localization.tracking import Fit, Track
from srl_nav.mapping.scan_matching import EXPLAINED, THROUGH, UNEXPLAINED
from srl_nav.representation.place_encoder import DECISIVE, Likelihood
from srl_nav.representation.strips import patches_at

# By an echo's kind. Something new may stand anywhere, but a wall seldom goes away.
_COSTS = np.array([0.0, 0.5, 1.0, 0.0, 5.0, 5.0, 6.0], np.float32)
_COSTS_IF_REARRANGED = np.array([0.0, 0.5, 1.0, 0.0, 0.5, 1.0, 1.5], np.float32)
_FAR_MORE, _CHANGED = 0.12, 0.85  # of all echoes
_LEAD = 2.0  # times the evidence against a pose that the evidence for it must be
_FEWEST_CELLS = 3  # of 10 cm, that one pose explains and the other cannot
_FEWEST_PATCHES, _FEWEST_VOTES = 2, 4


class View(NamedTuple):
    points: np.ndarray
    motion: np.ndarray  # since the view before
    spots: np.ndarray  # of its strips
    likelihood: Likelihood | None


class Reading(NamedTuple):
    """What a view makes of one pose."""

    kinds: np.ndarray
    cells: np.ndarray  # in which the echoes then lie
    patches: np.ndarray
    ratios: np.ndarray

    @classmethod
    def of(cls, view: View, track: Track) -> "Reading":
        cells = np.rint(from_frame(track.pose, view.points) / 0.1) @ (1e5, 1.0)
        if view.likelihood is None:
            return cls(track.kinds, cells, np.zeros(0, np.int64), np.zeros(0))
        poses = track.pose[None]
        return cls(track.kinds, cells, patches_at(poses, view.spots)[0], view.likelihood(poses)[0])


@dataclass(frozen=True, eq=False)
class Hypothesis:
    track: Track
    readings: tuple[Reading, ...]  # one for each view that the belief keeps
    hinted: bool = False

    @cached_property
    def whole(self) -> Reading:
        return Reading(*map(np.concatenate, zip(*self.readings, strict=True)))

    @cached_property
    def cost(self) -> float:
        return rank_of(self.whole.kinds)


def cost_of(kinds: np.ndarray) -> float:
    return float(_COSTS[kinds].sum())


def rank_of(kinds: np.ndarray) -> float:
    """A cost that forgives furniture that has gone, for picking the poses that are worth weighing."""
    return float(_COSTS_IF_REARRANGED[kinds].sum())


def lidar_prefers(ours: Reading, theirs: Reading) -> bool:
    """It takes surfaces that only our pose explains. A thing that has gone speaks against every pose."""
    if (mine := support(ours, theirs)) < _FEWEST_CELLS:
        return False
    others, explained = support(theirs, ours), Fit.of(ours.kinds).explained
    lead = explained - Fit.of(theirs.kinds).explained
    # If things have come by our pose, as many may have gone by theirs.
    costs = _COSTS_IF_REARRANGED if explained < _CHANGED and lead < _FAR_MORE else _COSTS
    gap = costs[theirs.kinds] - costs[ours.kinds]
    if mine > (1.4 if lead > _FAR_MORE else 3.0) * others + 15:  # however much furniture has gone
        return True
    return gap[gap >= 1].sum() > 8 - _LEAD * gap[gap <= -1].sum() and mine > 0.8 * others


def lidar_leans_to(ours: Reading, theirs: Reading) -> bool:
    """Too little to decide, but enough that neither the camera nor a hint may overrule it."""
    cheaper = cost_of(ours.kinds) + 3 < cost_of(theirs.kinds)
    return cheaper and support(ours, theirs) > 0.5 * support(theirs, ours)


def support(ours: Reading, theirs: Reading) -> int:
    return len(np.unique(ours.cells[(ours.kinds == EXPLAINED) & (theirs.kinds % THROUGH == UNEXPLAINED)]))


def camera_denies(reading: Reading) -> bool:
    noes = reading.ratios < -DECISIVE
    return noes.sum() >= _FEWEST_VOTES and len(np.unique(reading.patches[noes])) >= _FEWEST_PATCHES


def camera_prefers(ours: Reading, theirs: Reading) -> bool:
    """Patches vote, not pixels, so one repainted wall is outvoted however long it is looked at."""
    lead = ours.ratios - theirs.ratios
    ayes, noes = (lead > DECISIVE) & (ours.ratios > -1), (lead < -DECISIVE) & (theirs.ratios > -1)
    patches_for, patches_against = len(np.unique(ours.patches[ayes])), len(np.unique(ours.patches[noes]))
    return ayes.sum() >= _FEWEST_VOTES and patches_for >= _FEWEST_PATCHES + _LEAD * patches_against
