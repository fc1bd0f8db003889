"""The action client behind `srl-nav go`. Arguments: a namespace, the laps, and named poses as JSON."""

import itertools
import json
import signal
import sys
import time
from typing import Any

import rclpy
from action_msgs.msg import GoalStatus
from geometry_msgs.msg import PoseStamped
from rclpy.action import ActionClient
from rclpy.exceptions import InvalidNamespaceException
from rclpy.signals import SignalHandlerOptions
from srl_nav_interfaces.action import FollowWaypoints

from srl_nav_nodes.common.messages import HOME_FRAME, header, pose_message

_DISCOVERY_LIMIT = 15.0  # s


def go(namespace: str, laps: str, stops: str) -> str | None:
    """What went wrong, if anything did."""
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda received, frame: signals.append(received))
    rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    try:
        node = rclpy.create_node("go_client", namespace=namespace, start_parameter_services=False)
    except InvalidNamespaceException:
        return f"error: --namespace {namespace}: not a valid ROS namespace"
    client, (names, poses) = (
        ActionClient(node, FollowWaypoints, "srl_nav/follow_waypoints"),
        zip(*json.loads(stops), strict=True),
    )
    if not client.wait_for_server(_DISCOVERY_LIMIT):
        return f"error: no graph takes goals in {node.get_namespace()}; check --namespace and ROS_DOMAIN_ID"
    time.sleep(1.0)  # the supervisor would drop a quick answer to a client that it has not discovered yet
    request, has_missed = FollowWaypoints.Goal(poses=[_message(pose) for pose in poses]), False
    for lap in itertools.islice(itertools.count(1), int(laps) or None):
        if signals:
            return "error: cancelled by the user"
        if (answer := _drive(node, client, request, signals)) is None:
            return "error: the supervisor is not active, or does not answer"
        missed = [names[index] for index in answer.result.missed_waypoints]
        if answer.status != GoalStatus.STATUS_SUCCEEDED or len(missed) == len(names):
            return f"error: {answer.result.reason}"
        has_missed |= bool(missed)
        words = (
            f"missed {', '.join(missed)}: {answer.result.reason}" if missed else f"reached {', '.join(names)}"
        )
        print(f"Lap {lap}: {words}", flush=True)
    return "error: some places were missed" if has_missed else None


def _drive(node: Any, client: ActionClient, request: Any, signals: list[int]) -> Any:
    sent = client.send_goal_async(request)
    rclpy.spin_until_future_complete(node, sent, timeout_sec=_DISCOVERY_LIMIT)
    if not (sent.done() and sent.result().accepted):
        return None
    result, deadline = sent.result().get_result_async(), float("inf")
    while not result.done() and time.monotonic() < deadline:
        rclpy.spin_once(node, timeout_sec=0.1)
        if (signals or not client.server_is_ready()) and deadline == float("inf"):
            sent.result().cancel_goal_async()
            deadline = time.monotonic() + 5.0
    return result.result() if result.done() else None


def _message(pose: list[float]) -> PoseStamped:
    message = PoseStamped(header=header(0, HOME_FRAME), pose=pose_message([*pose, 0.0][:3]))
    if len(pose) == 2:
        message.pose.orientation.w = 0.0
    return message


if __name__ == "__main__":
    sys.exit(go(*sys.argv[1:]))
