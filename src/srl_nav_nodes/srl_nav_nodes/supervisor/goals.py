"""Drives along users' routes. The navigator ends each goal."""

import math
from collections.abc import Callable

import numpy as np

from srl_nav.errors import InputError
from srl_nav.experience.open_step import OpenStep
from srl_nav.navigation.route import Outcome, Route
from srl_nav_nodes.supervisor.mission import Mission, Moment, Phase
from srl_nav_nodes.supervisor.reports import Reports


class Goals(Mission):
    def __init__(self, reports: Reports, require_reachable: Callable[[np.ndarray], None]) -> None:
        super().__init__()
        self._reports, self._require_reachable = reports, require_reachable
        self._route: Route | None = None
        self._on_end: Callable[[], None] = lambda: None
        self._began_at, self._seen_at, self._in_step = 0, 0, False  # a step's number, and a stamp
        self.pose: np.ndarray | None = None  # the last that was sure
        self.path_left: float | None = None  # m, by the policy's last word

    @property
    def distance_left(self) -> float:
        """To the end of the route. What has not been planned yet counts as straight."""
        if self._route is None:
            return 0.0
        straight = 0.0 if self.pose is None else math.dist(self.pose[:2], self.goal)
        return max(self.path_left or 0.0, straight) + self._route.length_beyond

    def follow(self, route: Route, on_end: Callable[[], None] = lambda: None) -> None:
        """A route that is refused leaves the one before it in place."""
        if not route.goals:
            raise InputError("it has no poses")
        for goal in [] if route.stops else route.goals:
            self._require_reachable(goal.point)
        self.cancel("a new goal was set")
        self._route, self._on_end = route, on_end
        self._go_on(route)

    def cancel(self, reason: str) -> None:
        if self._route:
            self._end_leg(self._route, Outcome.CANCELLED, reason)

    def wants_step(self, newest: Moment | None, model_id: str) -> Moment | None:
        self._in_step = bool(self.phase is Phase.RUNNING and model_id and newest)
        return newest if self._in_step else None

    def close_step(self, step: OpenStep, start: Moment, end: Moment) -> None:
        self.steps, self._in_step = self.steps + 1, False
        if self._route and step.status.is_final:
            self._end_leg(self._route, Outcome(step.status.value), step.reason)

    def see(self, stamp: int, pose: np.ndarray | None) -> None:
        """`pose` is None while the robot is not sure of it."""
        self._seen_at, self.pose = stamp, self.pose if pose is None else pose
        if self._route and pose is not None:
            self._reports.extend_path(stamp, pose)
            if self._route.has_passed(pose):
                self._leave_leg()
                self._route.end_leg(Outcome.ARRIVED, "")
                self._go_on(self._route)

    def _go_on(self, route: Route) -> None:
        """To the next goal that can be driven to, or else to the route's end."""
        while route.outcome is None:
            (self.goal, self.heading), self._began_at, self.path_left = route.goal, self.steps, None
            try:
                self._require_reachable(self.goal)
            except InputError as refusal:
                self._report(Outcome.REFUSED, str(refusal))
                route.end_leg(Outcome.REFUSED, str(refusal))
            else:
                self.phase = Phase.RUNNING
                return self._reports.begin(self.goal)
        self.phase, self._route = Phase.WAITING, None
        self._on_end()

    def _end_leg(self, route: Route, outcome: Outcome, reason: str) -> None:
        self._report(outcome, reason)
        self._leave_leg()
        route.end_leg(outcome, reason)
        self._go_on(route)

    def _leave_leg(self) -> None:
        """A step that is open is dropped, and the next must not take its number."""
        self.steps, self.episode, self._in_step = self.steps + self._in_step, self.episode + 1, False

    def _report(self, outcome: Outcome, reason: str) -> None:
        steps = self.steps + self._in_step - self._began_at
        self._reports.end(self._seen_at, self.episode, self.goal, outcome.value, reason, steps)
        self._reports.say(f"goal ({self.goal[0]:.2f}, {self.goal[1]:.2f}): {outcome.value}: {reason}")
