"""Goals that are driven to in turn, by Nav2's rules."""

import math
from collections.abc import Sequence
from enum import Enum
from itertools import pairwise

import numpy as np

from srl_nav.navigation.checks import Goal

_PASSED_WITHIN = 0.7  # m


class Outcome(str, Enum):
    ARRIVED = "arrived"
    GAVE_UP = "gave_up"
    REFUSED = "refused"
    CANCELLED = "cancelled"


class Route:
    """With `stops` it comes to rest at each goal and skips those that fail. Otherwise it only passes them."""

    def __init__(self, goals: Sequence[Goal], stops: bool = False) -> None:
        self.goals, self.stops, self.index = goals, stops, 0
        self.missed: dict[int, str] = {}  # with the reason
        self.outcome: Outcome | None = None
        self.reason = ""

    @property
    def goal(self) -> Goal:
        goal = self.goals[self.index]
        return goal._replace(yaw=None) if self._only_passes else goal

    @property
    def length_beyond(self) -> float:
        """From this goal on, in straight lines."""
        return sum(
            math.dist(first.point, second.point) for first, second in pairwise(self.goals[self.index :])
        )

    def has_passed(self, position: np.ndarray) -> bool:
        return self._only_passes and math.dist(position[:2], self.goal.point) < _PASSED_WITHIN

    def end_leg(self, outcome: Outcome, reason: str) -> None:
        """Afterwards there is either another `goal`, or an `outcome`."""
        skips = self.stops and outcome in (Outcome.GAVE_UP, Outcome.REFUSED)
        if skips:
            self.missed[self.index] = reason
        if outcome != Outcome.ARRIVED and not skips:
            self.outcome, self.reason = outcome, reason
        elif self.index + 1 < len(self.goals):
            self.index += 1
        else:
            misses = "; ".join(f"waypoint {index}: {why}" for index, why in self.missed.items())
            self.outcome, self.reason = Outcome.ARRIVED, misses or reason

    @property
    def _only_passes(self) -> bool:
        return not self.stops and self.index + 1 < len(self.goals)
