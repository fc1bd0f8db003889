"""What a mission tells its watchers: the goal, the path driven, and how it ended."""

from collections import deque
from collections.abc import Sequence

import numpy as np
from geometry_msgs.msg import Point, PointStamped, PoseStamped
from nav_msgs.msg import Path
from srl_nav_interfaces.msg import Episode

from srl_nav_nodes.common import qos
from srl_nav_nodes.common.lifecycle import SrlNode
from srl_nav_nodes.common.messages import HOME_FRAME, header, pose_message


class Reports:
    def __init__(self, node: SrlNode) -> None:
        self._log = node.get_logger()
        self._trail: deque[PoseStamped] = deque(maxlen=500)
        self._episodes = node.publisher(Episode, "episode", qos.RELIABLE)
        self._goals = node.publisher(PointStamped, "goal", qos.LATCHED)
        self._paths = node.publisher(Path, "path", qos.NEWEST)
        node.every(0.2, self._show_path)

    def say(self, line: str) -> None:
        self._log.info(line)

    def begin(self, goal: np.ndarray | None) -> None:
        self._trail.clear()
        if goal is not None:
            self._goals.publish(PointStamped(header=header(0, HOME_FRAME), point=Point(x=goal[0], y=goal[1])))

    def extend_path(self, stamp: int, pose: Sequence[float] | np.ndarray) -> None:
        if self._paths.get_subscription_count():
            self._trail.append(PoseStamped(header=header(stamp, HOME_FRAME), pose=pose_message(pose)))

    def end(
        self,
        stamp: int,
        episode: int,
        goal: np.ndarray,
        outcome: str,
        reason: str,
        steps: int,
        reward: float = 0.0,
    ) -> None:
        report = Episode(header=header(stamp, HOME_FRAME), episode=episode, steps=steps, total_reward=reward)
        report.goal, report.outcome, report.reason = np.nan_to_num(goal.astype(np.float32)), outcome, reason
        self._episodes.publish(report)

    def _show_path(self) -> None:
        if self._trail:
            self._paths.publish(Path(header=header(0, HOME_FRAME), poses=list(self._trail)))
