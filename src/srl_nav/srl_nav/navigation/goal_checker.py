"""Judges a drive to a user's goal by the learned pose alone."""

from collections.abc import Sequence

from srl_nav.params.schema import TaskParams
from srl_nav.task.rewards import goal_distance

_LOOKING_LIMIT = 20  # steps; over two full turns on the spot


class GoalChecker:
    def __init__(self, task: TaskParams, goal: Sequence[float]) -> None:
        self._task, self.goal = task, goal
        self.steps = 0
        self._placed_at_step = 0

    def judge(self, state: Sequence[float], trouble: str) -> tuple[str, str] | None:
        """The outcome and its reason, once there is one."""
        if trouble:
            return ("gave_up", trouble) if self.steps - self._placed_at_step >= _LOOKING_LIMIT else None
        self._placed_at_step = self.steps
        distance = goal_distance(state, self.goal)
        if distance <= self._task.arrival_radius:
            return "arrived", f"{distance:.2f} m from the goal by the learned pose"
        if self.steps >= self._task.max_steps:
            return "gave_up", f"still {distance:.2f} m from the goal after {self.steps} steps"
        return None
