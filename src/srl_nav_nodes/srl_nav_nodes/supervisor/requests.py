"""The one way in for goals, whether they come by topic, service or action."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np
from geometry_msgs.msg import Pose, PoseStamped
from srl_nav_interfaces.msg import Episode
from srl_nav_interfaces.srv import SetGoal

from srl_nav.errors import InputError
from srl_nav.navigation.checks import Goal
from srl_nav.navigation.route import Route
from srl_nav_nodes.common import qos
from srl_nav_nodes.common.frames import Listener
from srl_nav_nodes.common.lifecycle import SrlNode
from srl_nav_nodes.common.messages import HOME_FRAME
from srl_nav_nodes.supervisor.goals import Goals
from srl_nav_nodes.supervisor.mission import Mission
from srl_nav_nodes.supervisor.readiness import Readiness
from srl_nav_nodes.supervisor.reports import Reports

_MOST_POSES = 1000


class Requests:
    def __init__(
        self, node: SrlNode, mission: Mission, readiness: Readiness, reports: Reports, why_none: str
    ) -> None:
        """`why_none` answers every goal if the mission takes none."""
        self._node, self._mission, self._readiness, self._reports = node, mission, readiness, reports
        self._frames, self._why_none = Listener(node) if isinstance(mission, Goals) else None, why_none
        node.subscribe(PoseStamped, "goal_pose", self._on_goal_pose, qos.RELIABLE)
        node.serve(SetGoal, "set_goal", self._serve_goal)

    def submit(
        self, poses: Sequence[PoseStamped], stops: bool = False, on_end: Callable[[], None] = lambda: None
    ) -> Route:
        """The route that is now under way. An `InputError` says why there is none, as does `episode`."""
        try:
            if not self._node.active:
                raise InputError("not active")
            if not isinstance(self._mission, Goals):
                raise InputError(self._why_none)
            if len(poses) > _MOST_POSES:
                raise InputError(f"it has over {_MOST_POSES:,} poses, the limit")
            if cause := self._readiness.refusal():
                raise InputError(str(cause))
            route = Route([self._goal_at(pose) for pose in poses], stops)
            self._mission.follow(route, on_end)
        except InputError as refusal:
            last = [(each.pose.position.x, each.pose.position.y) for each in poses[-1:]] or [(0.0, 0.0)]
            self._node.get_logger().warning(f"goal refused: {refusal}")
            self._reports.end(0, self._mission.episode, np.array(last[0]), Episode.REFUSED, str(refusal), 0)
            raise
        return route

    def _goal_at(self, message: PoseStamped) -> Goal:
        assert self._frames
        x, y, yaw = self._frames.in_frame(HOME_FRAME, message)
        turn = message.pose.orientation
        if not math.isfinite(turn.x + turn.y + turn.z + turn.w):
            raise InputError("its orientation is not finite")
        return Goal(np.array([x, y]), yaw if any((turn.x, turn.y, turn.z, turn.w)) else None)

    def _on_goal_pose(self, goal: PoseStamped) -> None:
        with suppress(InputError):
            self.submit([goal])

    def _serve_goal(self, request: SetGoal.Request, response: SetGoal.Response) -> SetGoal.Response:
        goal = PoseStamped(pose=Pose(position=request.goal))
        goal.pose.orientation.w = 0.0
        try:
            self.submit([goal])
            response.accepted = True
        except InputError as refusal:
            response.message = str(refusal)
        return response
