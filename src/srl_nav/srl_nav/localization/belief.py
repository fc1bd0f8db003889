"""A belief over poses: every pose that the last views allow, each weighed on all of those views."""

import math
from collections import deque
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from srl_nav.geometry.poses import between
from srl_nav.localization.evidence import (
    Hypothesis,
    Reading,
    View,
    camera_denies,
    camera_prefers,
    cost_of,
    lidar_leans_to,
    lidar_prefers,
    rank_of,
)
from srl_nav.localization.search import GlobalSearch
from srl_nav.localization.tracking import Fit, Track
from srl_nav.mapping.map import Map
from srl_nav.mapping.scan_matching import EXPLAINED, THROUGH

_VIEWS = 40
_HYPOTHESES, _NEWCOMERS = 24, 8
_FEWEST_VIEWS, _SEARCH_EVERY = 3, 4
# A place that is as it was mapped is known at once. One that has changed takes a drive through it.
_UNCHANGED, _CHANGED, _CHANGED_DRIVE = Fit(0.92, 0.02), Fit(0.6, 0.05), 2.0
_REARRANGED, _REARRANGED_DRIVE = Fit(0.65, 0.3), 3.0
_BEARABLE = Fit(0.45, 0.35)  # of one scan, beside where furniture stood
# Any small room fits poorly into the corner of a larger one, so a poor fit must hold beyond one room.
_POOR, _MANY_CELLS = 0.85, 290
_HINTED = Fit(0.5, 0.1)
CLICKED, REMEMBERED = (0.7, 0.6), (0.1, 0.1)  # m and rad by which such a hint may be off
_LIKELY = Fit(0.75, 0.1)
_SURE_SIGMA = 0.12  # m


class Hint(NamedTuple):
    pose: np.ndarray
    error: tuple[float, float] = CLICKED


class Belief:
    def __init__(self, place: Map, search: GlobalSearch, hint: Hint | None, held: np.ndarray | None) -> None:
        """`held` is a pose that was sure until now. It is weighed like any other."""
        self._map, self._search, self._hint, self._held = place, search, hint, held
        self._unsearched, self._driven = 0, 0.0  # views, m
        self.views: deque[View] = deque(maxlen=_VIEWS)
        self.hypotheses: list[Hypothesis] = []  # the leader first
        self.rivals: list[Hypothesis] = []  # those that the leader has not beaten

    def add(self, view: View, has_looked_around: bool) -> None:
        """The camera decides nothing until it `has_looked_around`, or one wall could."""
        self.views.append(view)
        self._driven += math.hypot(*view.motion[:2])
        self.hypotheses = self._distinct([self._followed(each, view) for each in self.hypotheses])
        self._unsearched += 1
        if len(self.views) > _FEWEST_VIEWS and self._unsearched < _SEARCH_EVERY:
            self._rank(has_looked_around)
            if not self.is_sure:  # it is never sure without a fresh search for rivals
                return
        self._admit(view)
        self._unsearched = 0
        self._rank(has_looked_around)

    def _rank(self, has_looked_around: bool) -> None:
        if not self.hypotheses:
            return

        def camera_objects(ours: Reading, theirs: Reading) -> bool:
            """No sensor tells furniture moved to its mirror place from walls that swapped colours."""
            doubts = camera_prefers(theirs, ours) if has_looked_around else camera_denies(ours)
            return doubts and _may_have_changed(theirs)

        def beats(ours: Hypothesis, theirs: Hypothesis) -> bool:
            if lidar_prefers(ours.whole, theirs.whole):
                return ours.hinted or not camera_objects(ours.whole, theirs.whole)
            hinted = ours.hinted and not camera_prefers(theirs.whole, ours.whole)
            recognised = has_looked_around and camera_prefers(ours.whole, theirs.whole)
            return (hinted or recognised) and not lidar_leans_to(theirs.whole, ours.whole)

        leader = self.hypotheses[0]
        for other in self.hypotheses[1:]:
            if beats(other, leader) or (other.cost < 0.7 * leader.cost - 8 and not beats(leader, other)):
                leader = other
        others = sorted((each for each in self.hypotheses if each is not leader), key=lambda each: each.cost)
        self.rivals = [each for each in others if not beats(leader, each)]
        # One that only older views rule out stays, or the next search would bring it back as new.
        doubted = camera_denies(leader.whole)
        others = [
            each
            for each in others
            if each in self.rivals or not _is_out(each.readings[-1], leader.readings[-1], doubted)
        ]
        self.hypotheses = [leader, *others][:_HYPOTHESES]

    @property
    def fits(self) -> bool:
        """Whether the leader explains the views well enough, whatever its rivals do."""
        if not self.hypotheses:
            return False
        leader = self.hypotheses[0]
        fits = Fit.of(leader.whole.kinds), Fit.of(leader.readings[-1].kinds)
        if all(fit.is_within(_HINTED if leader.hinted else _UNCHANGED) for fit in fits):
            return True
        if self._driven <= _CHANGED_DRIVE or not fits[1].is_within(_BEARABLE):
            return False
        if fits[0].explained < _POOR and not self._reaches_beyond_a_room(leader.whole):
            return False
        if all(fit.is_within(_CHANGED) for fit in fits):
            return True
        since = np.cumsum([math.hypot(*view.motion[:2]) for view in reversed(self.views)])
        latest = leader.readings[-1 - np.count_nonzero(since < _REARRANGED_DRIVE) :]
        return Fit.of(np.concatenate([each.kinds for each in latest])).is_within(_REARRANGED)

    @property
    def is_sure(self) -> bool:
        if self.rivals or not self.fits:
            return False
        leader = self.hypotheses[0]
        return (leader.hinted or len(self.views) >= _FEWEST_VIEWS) and leader.track.sigma < _SURE_SIGMA

    @property
    def is_likely(self) -> bool:
        """Whether only a short drive is missing."""
        if self.rivals or len(self.views) < _FEWEST_VIEWS or not self.hypotheses:
            return False
        return Fit.of(self.hypotheses[0].whole.kinds).is_within(_LIKELY)

    def _reaches_beyond_a_room(self, reading: Reading) -> bool:
        """Or over much of the map. A lidar that looks only ahead sees less of any room."""
        share = 1.0 if any(view.points[:, 0].min() < -0.3 for view in self.views) else 0.75
        cells = np.unique(reading.cells[reading.kinds % THROUGH == EXPLAINED])
        return len(cells) >= min(share * _MANY_CELLS, len(self._map.surfaces.points) / 10)

    def _followed(self, hypothesis: Hypothesis, view: View) -> Hypothesis:
        track = hypothesis.track.moved(view.motion).corrected(self._map, view.points)
        readings = (*hypothesis.readings, Reading.of(view, track))[-_VIEWS:]
        return replace(hypothesis, track=track, readings=readings)

    def _admit(self, view: View) -> None:
        """Search the whole map afresh. A newcomer is followed back through every view, to be judged alike."""
        hint, held, self._hint, self._held = self._hint, self._held, None, None
        given = [pose for pose in (hint and hint.pose, held) if pose is not None]
        guesses = [*given, *self._search.candidates(view.points)]
        guesses = [
            each for each in guesses if not any(_are_near(each, old.track.pose) for old in self.hypotheses)
        ]
        tracks = sorted(
            (Track.near(self._map, each, view.points) for each in guesses), key=lambda t: rank_of(t.kinds)
        )
        hinted = next((t for t in tracks if hint and _are_near(t.pose, hint.pose, *hint.error)), None)
        best = min(
            [*(each.track for each in self.hypotheses), *tracks[:1]],
            key=lambda t: rank_of(t.kinds),
            default=None,
        )
        if best is None:
            return
        lidar_alone = view._replace(likelihood=None)
        standard, room = Reading.of(lidar_alone, best), _HYPOTHESES if len(self.views) == 1 else _NEWCOMERS
        doubted = camera_denies(self.hypotheses[0].whole if self.hypotheses else Reading.of(view, best))
        for track in ([hinted] if hinted else []) + tracks:
            is_new = room and not any(_are_near(track.pose, old.track.pose) for old in self.hypotheses)
            if is_new and (track is hinted or not _is_out(Reading.of(lidar_alone, track), standard, doubted)):
                self.hypotheses.append(Hypothesis(track, self._followed_back(track), track is hinted))
                room -= 1

    def _followed_back(self, track: Track) -> tuple[Reading, ...]:
        views = list(self.views)[::-1]
        readings = [Reading.of(views[0], track)]
        for later, view in pairwise(views):
            track = track.moved(between(later.motion, np.zeros(3))).corrected(self._map, view.points)
            readings.append(Reading.of(view, track))
        return tuple(readings[::-1])

    @staticmethod
    def _distinct(hypotheses: list[Hypothesis]) -> list[Hypothesis]:
        kept: list[Hypothesis] = []
        for each in hypotheses:
            if not any(_are_near(each.track.pose, other.track.pose) for other in kept):
                kept.append(each)
        return kept


def _may_have_changed(reading: Reading) -> bool:
    return Fit.of(reading.kinds).is_within(_REARRANGED)


def _is_out(reading: Reading, standard: Reading, doubted: bool) -> bool:
    """Whether one view rules a pose out with room to spare. The camera may have `doubted` the leader."""
    if doubted and _may_have_changed(reading):
        return False
    return cost_of(reading.kinds) > 2 * cost_of(standard.kinds) + 20 and lidar_prefers(standard, reading)


def _are_near(first: np.ndarray, second: np.ndarray, distance: float = 0.2, turn: float = 0.15) -> bool:
    close = math.hypot(first[0] - second[0], first[1] - second[1]) < distance
    return close and abs(math.remainder(first[2] - second[2], math.tau)) < turn
