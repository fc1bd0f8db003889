"""Scores a trip by a recipe that has a map: the agent itself has to say that it has arrived."""

import math
from collections.abc import Sequence
from enum import Enum

from srl_nav.params.schema import Params
from srl_nav.task.decision import Status
from srl_nav.task.rewards import goal_distance

_FALSE_BEYOND = 0.3  # m
_ALIGNED = 0.15  # rad
_AT_REST = 0.02  # m/s, and ten times as many rad/s


class TripOutcome(str, Enum):
    SUCCESS = "success"
    CRASH = "crash"
    TIMEOUT = "timeout"
    FALSE_ARRIVAL = "false_arrival"
    GAVE_UP = "gave_up"
    MISSED = "missed"  # it claimed to have arrived close by, or while it still moved

    def __str__(self) -> str:
        return self.value


class TripRules:
    def __init__(self, params: Params, goal: Sequence[float], shortest_path: float) -> None:
        """A third value in `goal` is the heading that was asked."""
        self._goal, self._radius = goal, params.task.goal_radius
        self.least_time, self.time = shortest_path / params.robot.max_speed, 0.0

    def judge(
        self, before: Sequence[float], after: Sequence[float], duration: float, crashed: bool, status: Status
    ) -> TripOutcome | None:
        """For a stretch between two true poses, at whose start the agent gave this status."""
        self.time += duration
        if crashed:
            return TripOutcome.CRASH
        if status == Status.GAVE_UP:
            return TripOutcome.GAVE_UP
        distance = goal_distance(after, self._goal)
        if status == Status.ARRIVED and distance > max(_FALSE_BEYOND, self._radius):
            return TripOutcome.FALSE_ARRIVAL
        if self.time > 60 + 3 * self.least_time:
            return TripOutcome.TIMEOUT
        if status != Status.ARRIVED:
            return None
        moved = max(
            math.dist(before[:2], after[:2]), abs(math.remainder(after[2] - before[2], math.tau)) / 10
        )
        faces = len(self._goal) < 3 or abs(math.remainder(after[2] - self._goal[2], math.tau)) <= _ALIGNED
        return (
            TripOutcome.SUCCESS
            if distance <= self._radius and faces and moved <= _AT_REST * duration
            else TripOutcome.MISSED
        )
