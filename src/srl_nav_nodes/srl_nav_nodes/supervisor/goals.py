"""Drives to users' goals, judged by the learned pose alone."""

import numpy as np
from srl_nav_interfaces.msg import Episode, State
from srl_nav_interfaces.msg import Model as ModelMsg

from srl_nav.experience.open_step import OpenStep
from srl_nav.geometry.poses import state_to_pose
from srl_nav.mapping.map import Room
from srl_nav.navigation.goal_checker import GoalChecker
from srl_nav.sensing.ros_fields import stamp_of
from srl_nav.sensing.synchroniser import is_late
from srl_nav.storage.model import Model
from srl_nav.storage.run_folder import model_at
from srl_nav_nodes.common import qos
from srl_nav_nodes.common.lifecycle import SrlNode
from srl_nav_nodes.common.parameters import Settings
from srl_nav_nodes.common.peers import Peers
from srl_nav_nodes.supervisor.mission import Mission, Moment


class Goals(Mission):
    def __init__(self, node: SrlNode, settings: Settings, peers: Peers) -> None:
        super().__init__(node, settings, peers)
        self._checker: GoalChecker | None = None
        self._judged_at, self._in_step = 0, False
        self._room = Room.from_arrays(model_at(settings.run).arrays, self.params.robot)
        self._announced: ModelMsg | None = None
        node.subscribe(ModelMsg, "model", self._on_model, qos.LATCHED, always=True)
        node.get_logger().info("waiting for a goal on goal_pose or set_goal")

    @property
    def under_way(self) -> bool:
        return self._checker is not None

    def set_goal(self, goal: np.ndarray, model_id: str) -> str:
        if self._announced and self._announced.id == model_id:
            model = Model.from_bytes(self._announced.content.tobytes(), "the announced model")
            self._room, self._announced = Room.from_arrays(model.arrays, self.params.robot), None
        refusal = self._room.refusal(goal, self.params.robot.radius + self.params.practice.margin)
        if not refusal:
            self.cancel("a new goal was set")
            self._checker, self._judged_at = GoalChecker(self.params.task, goal.tolist()), 0
            self.begin(goal)
        return refusal

    def cancel(self, reason: str) -> None:
        if self._checker:
            self._end(Episode.CANCELLED, reason)

    def wants_step(self, newest: Moment | None, model_id: str) -> Moment | None:
        # In lockstep a step cannot be taken back, so it waits to hear that the robot has not arrived.
        judged = newest and (self._judged_at >= newest.stamp or not self.settings.lockstep)
        self._in_step = bool(self._checker and model_id and judged)
        return newest if self._in_step else None

    def close_step(self, step: OpenStep, start: Moment, end: Moment) -> None:
        self._count_step()

    def _count_step(self) -> None:
        assert self._checker
        self.steps += 1
        self._checker.steps += 1
        self._in_step = False

    def _on_model(self, model: ModelMsg) -> None:
        self._announced = model

    def judge(self, state: State) -> None:
        if self._checker is None or not state.model_id or is_late(stamp_of(state), self._judged_at):
            return
        self._judged_at = stamp_of(state)
        if not state.trouble:
            self.extend_path(self._judged_at, state_to_pose(state.values))
        if verdict := self._checker.judge(state.values, state.trouble):
            self._end(*verdict)

    def _end(self, outcome: str, reason: str) -> None:
        assert self._checker
        if self._in_step:  # or the next goal's first step would take its number
            self._count_step()
        self.announce(self._judged_at, self.goal, outcome, reason, self._checker.steps)
        self.node.get_logger().info(f"goal ({self.goal[0]:.2f}, {self.goal[1]:.2f}): {outcome}: {reason}")
        self._checker, self.episode = None, self.episode + 1
