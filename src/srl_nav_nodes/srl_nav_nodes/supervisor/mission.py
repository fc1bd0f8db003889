"""What the supervisor's step clock is used for, and the parts that all uses share."""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from geometry_msgs.msg import Point, PointStamped, PoseStamped
from nav_msgs.msg import Path
from srl_nav_interfaces.msg import Episode, GroundTruth, Observation, Step

from srl_nav.experience.open_step import OpenStep
from srl_nav_nodes.common import qos
from srl_nav_nodes.common.lifecycle import SrlNode
from srl_nav_nodes.common.messages import HOME_FRAME, header, pose_message
from srl_nav_nodes.common.parameters import Settings
from srl_nav_nodes.common.peers import Peers


class Moment(NamedTuple):
    stamp: int
    observation: Observation | None  # goals do without, which saves a copy across the link
    truth: GroundTruth | None


class Mission:
    needs_truth = False
    needs_consent = True  # whether a break in real time ends it, so that moving again takes a new request

    def __init__(self, node: SrlNode, settings: Settings, peers: Peers) -> None:
        self.node, self.settings, self.params, self.peers = node, settings, settings.params, peers
        self.mode = Step.EXPLORE if settings.training else Step.DRIVE
        self.steps = 0
        self.episode = 0
        self.goal = np.zeros(2)
        self.placed_at = 0
        self._trail: deque[PoseStamped] = deque(maxlen=500)
        self._episodes = node.publisher(Episode, "episode", qos.RELIABLE)
        self._goals = node.publisher(PointStamped, "goal", qos.LATCHED)
        self._paths = node.publisher(Path, "path", qos.NEWEST)
        node.every(0.2, self._show_path)

    @property
    def under_way(self) -> bool:
        """Whether an episode is open. The supervisor drops the open step when it no longer is."""
        raise NotImplementedError

    @property
    def moves_robot(self) -> bool:
        return self.under_way

    def start(self, newest: Moment) -> str:
        """Why the operator's start is refused; empty if it is taken."""
        return "this graph needs no start"

    def wants_step(self, newest: Moment | None, model_id: str) -> Moment | None:
        """The moment at which the next step begins, if there is to be one now."""
        raise NotImplementedError

    def close_step(self, step: OpenStep, start: Moment, end: Moment) -> None:
        raise NotImplementedError

    def cancel(self, reason: str) -> None:
        raise NotImplementedError

    def set_goal(self, goal: np.ndarray, model_id: str) -> str:
        """Why a user's goal is refused; empty if it is taken."""
        raise NotImplementedError

    def begin(self, goal: np.ndarray, show: bool = True) -> None:
        self.goal = goal
        self._trail.clear()
        if show:
            self._goals.publish(PointStamped(header=header(0, HOME_FRAME), point=Point(x=goal[0], y=goal[1])))

    def extend_path(self, stamp: int, pose: Sequence[float] | np.ndarray) -> None:
        if self._paths.get_subscription_count():
            self._trail.append(PoseStamped(header=header(stamp, HOME_FRAME), pose=pose_message(pose)))

    def announce(
        self, stamp: int, goal: np.ndarray, outcome: str, reason: str, steps: int, reward: float = 0.0
    ) -> None:
        report = Episode(
            header=header(stamp, HOME_FRAME), episode=self.episode, steps=steps, total_reward=reward
        )
        report.goal, report.outcome, report.reason = np.nan_to_num(goal.astype(np.float32)), outcome, reason
        self._episodes.publish(report)

    def _show_path(self) -> None:
        if self._trail:
            self._paths.publish(Path(header=header(0, HOME_FRAME), poses=list(self._trail)))
