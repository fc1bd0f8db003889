"""Nav2's three actions, for whichever package's types they are handed."""

import time
from functools import partial
from types import ModuleType
from typing import Any, NamedTuple

from builtin_interfaces.msg import Duration
from geometry_msgs.msg import PoseStamped
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.task import Future

from srl_nav.errors import InputError
from srl_nav.navigation.route import Outcome, Route
from srl_nav_nodes.common.lifecycle import SrlNode
from srl_nav_nodes.common.messages import HOME_FRAME, header, pose_message
from srl_nav_nodes.supervisor.goals import Goals
from srl_nav_nodes.supervisor.requests import Requests

_ACTIONS = {
    "navigate_to_pose": "NavigateToPose",
    "navigate_through_poses": "NavigateThroughPoses",
    "follow_waypoints": "FollowWaypoints",
}


class Backend(NamedTuple):
    requests: Requests
    goals: Goals
    speed: float  # m/s, on average


class _Task(NamedTuple):
    handle: Any
    kind: Any
    route: Route
    ended: Future
    began: float


class Actions:
    """They last as long as the node, as rclpy cannot destroy a server that still owes a result."""

    def __init__(self, node: SrlNode, packages: dict[str, ModuleType]) -> None:
        """`packages` has a module of action types for each prefix of the names."""
        self._node, self._tasks = node, dict[bytes, _Task]()
        self.backend: Backend | None = None  # while the supervisor is active
        self._servers = [
            ActionServer(
                node,
                kind := getattr(package, type_name),
                prefix + name,
                self._finish,
                goal_callback=lambda _: GoalResponse.ACCEPT if self.backend else GoalResponse.REJECT,
                handle_accepted_callback=partial(self._begin, kind, stops=name == "follow_waypoints"),
                cancel_callback=self._cancel,
                result_timeout=120,
            )
            for prefix, package in packages.items()
            for name, type_name in _ACTIONS.items()
        ]

    def destroy(self) -> None:
        for server in self._servers:
            server.destroy()

    def give_feedback(self) -> None:
        for handle, kind, route, _, began in self._tasks.values():
            if self.backend and route.outcome is None:
                goals, speed = self.backend.goals, self.backend.speed
                pose = PoseStamped(header=header(0, HOME_FRAME))
                pose.pose = pose.pose if goals.pose is None else pose_message(goals.pose)
                feedback = _filled(
                    kind.Feedback,
                    current_pose=pose,
                    navigation_time=_duration(time.monotonic() - began),
                    estimated_time_remaining=_duration(goals.distance_left / speed),
                    distance_remaining=float(goals.distance_left),
                    number_of_poses_remaining=len(route.goals) - route.index,
                    current_waypoint=route.index,
                )
                handle.publish_feedback(feedback)

    def _begin(self, kind: Any, handle: Any, stops: bool) -> None:
        """As in Nav2, a goal that cannot be served is accepted and then aborted, and ends the old one too."""
        assert self.backend
        request, ended = handle.request, Future()
        self.backend.goals.cancel("a new goal was set")
        try:
            poses = request.poses if hasattr(request, "poses") else [request.pose]
            route = self.backend.requests.submit(poses, stops, partial(ended.set_result, True))
        except InputError as refusal:
            route = Route([])
            route.end_leg(Outcome.REFUSED, str(refusal))
            ended.set_result(True)
        self._tasks[bytes(handle.goal_id.uuid)] = _Task(handle, kind, route, ended, time.monotonic())
        handle.execute()

    def _cancel(self, handle: Any) -> CancelResponse:
        task = self._tasks.get(bytes(handle.goal_id.uuid))
        if self.backend and task and task.route.outcome is None:
            self.backend.goals.cancel("cancelled by the user")
        return CancelResponse.ACCEPT

    async def _finish(self, handle: Any) -> Any:
        key = bytes(handle.goal_id.uuid)
        await self._tasks[key].ended
        _, kind, route, *_ = self._tasks.pop(key)
        if handle.is_cancel_requested:
            handle.canceled()
        elif route.outcome is Outcome.ARRIVED:
            handle.succeed()
        else:
            handle.abort()
        return _filled(kind.Result, reason=route.reason, missed_waypoints=list(route.missed))


def _filled(kind: Any, **values: Any) -> Any:
    return kind(**{name: values[name] for name in kind.get_fields_and_field_types() if name in values})


def _duration(seconds: float) -> Duration:
    return Duration(sec=int(seconds), nanosec=int(seconds % 1 * 1e9))
