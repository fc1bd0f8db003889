"""Decides the reward of each step and the end of an episode."""

import math
from collections.abc import Sequence
from typing import Literal

from srl_nav.params.schema import TaskParams
from srl_nav.plugins import load_plugin
from srl_nav.task.rewards import bearing_reward, distance_reward, goal_distance

Outcome = Literal["success", "crash", "timeout"]
_PENALTIES = {"distance": distance_reward, "bearing": bearing_reward}


class Episode:
    """One attempt at a goal. With no goal it is an exploring drive, which only a crash ends."""

    def __init__(self, task: TaskParams, goal: Sequence[float] | None, room_diagonal: float) -> None:
        self._task = task
        self.goal = goal
        self.steps = 0
        self._penalty = _PENALTIES.get(task.reward) or load_plugin("rewards", task.reward, "task.reward")
        # With a steeper penalty, crashing at once would pay better than driving to the goal.
        self._scale = task.reward_scale or 1 / (math.pi if task.reward == "bearing" else room_diagonal)

    def judge(self, pose: Sequence[float], crashed: bool) -> tuple[float, Outcome | None]:
        """The reward and outcome of a step that ended at `pose`, which is in the goal's frame."""
        self.steps += 1
        if crashed:
            return self._task.crash_reward, "crash"
        if self.goal is None:
            return 0.0, None
        if goal_distance(pose, self.goal) <= self._task.goal_radius:
            return self._task.goal_reward, "success"
        timed_out = self.steps >= self._task.max_steps
        return self._penalty(pose, self.goal, self._scale), "timeout" if timed_out else None
