"""Backs off when the robot and someone else are each waiting for the other, as in a doorway."""

import math

import numpy as np

from srl_nav.planning.costmap import Costmap
from srl_nav.planning.obstacles import Present
from srl_nav.planning.path import Path
from srl_nav.planning.places import out_of_the_way
from srl_nav.planning.planner import Planner

_NEAR, _LATELY = 1.3, 4.0  # m, s: someone who moved so near, so lately, is still about
_AFTER, _LONGEST, _PAUSE = 9.0, 7.0, 1.5  # s of standing; to get aside; there
_MOST = 4  # times on a trip


class GivingWay:
    def __init__(self) -> None:
        self._moved_at = self._until = -math.inf
        self._planner: Planner | None = None
        self._times = 0

    def see(self, moving: np.ndarray, now: float) -> None:
        if np.hypot(*moving.T).min(initial=np.inf) < _NEAR:
            self._moved_at = now

    def has_company(self, now: float) -> bool:
        return now - self._moved_at < _LATELY

    def is_on(self, now: float) -> bool:
        return now < self._until

    def is_due(self, stalled_for: float, now: float) -> bool:
        return stalled_for > _AFTER and now - self._moved_at < stalled_for + _LATELY and self._times < _MOST

    def begin(
        self, costmap: Costmap, pose: np.ndarray, present: Present, other: np.ndarray, now: float
    ) -> None:
        self._planner = Planner(out_of_the_way(costmap, pose, present.unmapped, other), now)
        self._until, self._times = now + _LONGEST, self._times + 1

    def path(self, costmap: Costmap, pose: np.ndarray, present: Present, now: float) -> Path | None:
        """None while it stands aside."""
        path = self._planner.update(costmap, pose, present, now) if self._planner else None
        if self._planner and (path is None or path.length < 0.2):
            path, self._planner, self._until = None, None, now + _PAUSE
        return path
