"""The goal-conditioned policy, for a state that is a pose."""

from collections.abc import Callable, Mapping
from functools import lru_cache

import numpy as np

from srl_nav.geometry.poses import state_to_pose, to_frame
from srl_nav.mapping.map import Room
from srl_nav.networks import keras
from srl_nav.params.schema import Params
from srl_nav.planning.planner import Planner, Routes
from srl_nav.policy.q_policy import QPolicy, build_q_network
from srl_nav.sensing.scan import BEAMS
from srl_nav.task.actions import action_commands

_INPUTS = 6 + 9 + BEAMS


def goal_features(
    poses: np.ndarray, scans: np.ndarray, goals: np.ndarray, waypoints: np.ndarray
) -> np.ndarray:
    """The pose and goal; the goal and waypoints as the robot sees them; and how near things are."""
    features = np.empty((len(poses), _INPUTS), np.float32)
    features[:, 0:2], features[:, 2:4] = 0.1 * poses[:, :2], 0.1 * goals
    features[:, 4], features[:, 5] = 0.3 * np.cos(poses[:, 2]), 0.3 * np.sin(poses[:, 2])
    targets = to_frame(poses[:, None], np.concatenate([goals[:, None], waypoints], axis=1))
    distances = np.hypot(targets[..., 0], targets[..., 1])
    features[:, 6:12] = (1.5 * targets / (distances[..., None] + 0.05)).reshape(-1, 6)
    features[:, 12:15] = 2 * np.exp(-2 * distances)
    features[:, 15:] = np.clip(0.6 / np.maximum(scans, 0.1) - 0.6, 0.0, 3.0)
    return features


class GoalPolicy(QPolicy):
    def __init__(self, params: Params, state_size: int, rng: np.random.Generator) -> None:
        super().__init__(params, state_size, rng)
        self._commands = action_commands(params.task)
        self.radius = params.robot.radius + params.practice.margin
        self.room: Room
        self.finder: Planner
        self._routes_to: Callable[[float, float], Routes]

    def new_network(self, rng: np.random.Generator) -> keras.Model:
        return build_q_network(_INPUTS, self._params.practice.hidden, len(self._params.task.speeds), rng)

    def set_room(self, room: Room) -> None:
        finder = Planner(room, self.radius)
        self.room, self.finder = room, finder
        self._routes_to = lru_cache(64)(lambda x, y: finder.to(np.array([[x, y]])))

    def q_values(self, states: np.ndarray, scans: np.ndarray, goals: np.ndarray) -> np.ndarray:
        poses, first = state_to_pose(states), np.zeros(1, int)
        ways = zip(goals.tolist(), poses, strict=True)
        waypoints = [self.finder.waypoints(self._routes_to(*goal), first, pose[None]) for goal, pose in ways]
        return self.q_of_features(goal_features(poses, scans, goals, np.concatenate(waypoints)))

    def choose(self, q_values: np.ndarray, previous: int | None) -> int:
        """The best action, except that a turn on the spot is never undone by the next: that would loop."""
        speeds, turn_rates = self._commands.T
        if previous is not None and previous >= 0 and speeds[previous] == 0:
            q_values = np.where((speeds == 0) & (turn_rates * turn_rates[previous] < 0), -np.inf, q_values)
        return int(q_values.argmax())

    def arrays(self) -> dict[str, np.ndarray]:
        return super().arrays() | self.room.survey.arrays()

    def load(self, arrays: Mapping[str, np.ndarray]) -> None:
        super().load(arrays)
        self.set_room(Room.from_arrays(arrays, self._params.robot))
