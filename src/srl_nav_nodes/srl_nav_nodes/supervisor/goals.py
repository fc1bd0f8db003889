"""Drives to users' goals, which the navigator ends."""

import numpy as np
from srl_nav_interfaces.msg import Episode, State
from srl_nav_interfaces.msg import Model as ModelMsg

from srl_nav.experience.open_step import OpenStep
from srl_nav.geometry.poses import state_to_pose
from srl_nav.navigation.map_agent import MapAgent
from srl_nav.planning.costmap import Costmap
from srl_nav.recipes import agent_of
from srl_nav.sensing.ros_fields import stamp_of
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
        self._began_at: int | None = None  # the step at which the goal was set
        self._seen_at, self._in_step = 0, False
        self._costmap = _costmap_of(model_at(settings.run))
        self._announced: ModelMsg | None = None
        node.subscribe(ModelMsg, "model", self._on_model, qos.LATCHED, always=True)
        node.get_logger().info("waiting for a goal on goal_pose or set_goal")

    @property
    def under_way(self) -> bool:
        return self._began_at is not None

    def set_goal(self, goal: np.ndarray, model_id: str) -> str:
        if self._announced and self._announced.id == model_id:
            model = Model.from_bytes(self._announced.content.tobytes(), "the announced model")
            self._costmap, self._announced = _costmap_of(model), None
        refusal = self._costmap.refusal(goal)
        if not refusal:
            self.cancel("a new goal was set")
            self._began_at = self.steps
            self.begin(goal)
        return refusal

    def cancel(self, reason: str) -> None:
        if self.under_way:
            self.steps += self._in_step  # or the next goal's first step would take its number
            self._end(Episode.CANCELLED, reason)

    def wants_step(self, newest: Moment | None, model_id: str) -> Moment | None:
        self._in_step = bool(self.under_way and model_id and newest)
        return newest if self._in_step else None

    def close_step(self, step: OpenStep, start: Moment, end: Moment) -> None:
        self.steps, self._in_step = self.steps + 1, False
        if step.status.is_final:
            self._end(step.status.value, step.reason)

    def see(self, state: State) -> None:
        self._seen_at = stamp_of(state)
        if self.under_way and state.model_id and not state.trouble:
            self.extend_path(self._seen_at, state_to_pose(state.values))

    def _on_model(self, model: ModelMsg) -> None:
        self._announced = model

    def _end(self, outcome: str, reason: str) -> None:
        assert self._began_at is not None
        self.announce(self._seen_at, self.goal, outcome, reason, self.steps - self._began_at)
        self.node.get_logger().info(f"goal ({self.goal[0]:.2f}, {self.goal[1]:.2f}): {outcome}: {reason}")
        self._began_at, self._in_step, self.episode = None, False, self.episode + 1


def _costmap_of(model: Model) -> Costmap:
    agent = agent_of(model)
    assert isinstance(agent, MapAgent)
    return agent.costmap
