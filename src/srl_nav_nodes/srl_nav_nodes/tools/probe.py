"""Watches a graph for a few seconds, for `doctor`. It publishes nothing, and takes no camera frames."""

import time
from collections import defaultdict
from functools import partial
from typing import Any

import rclpy
from lifecycle_msgs.srv import GetState
from nav_msgs.msg import Odometry
from sensor_msgs.msg import LaserScan
from srl_nav_interfaces.msg import Heartbeat, Observation

from srl_nav_nodes.common import qos

_DISCOVERY, _LISTENING = 4.0, 3.0  # s
_ASK_EVERY = 0.3
_TOPICS = {"scan": LaserScan, "odom": Odometry, "observation": Observation, "heartbeat": Heartbeat}


class Probe:
    def __init__(self, namespace: str) -> None:
        self._node = rclpy.create_node("doctor", namespace=namespace, start_parameter_services=False)
        self.heard: dict[str, list[Any]] = defaultdict(list)
        self.beats: dict[str, Heartbeat] = {}
        self.round_trips: list[float] = []
        self._guard = self._node.create_client(GetState, "guard/get_state")
        for topic, kind in _TOPICS.items():
            self._node.create_subscription(kind, topic, partial(self._hear, topic), qos.BEST_EFFORT)

    def listen(self) -> None:
        self._spin(_DISCOVERY)
        self.heard.clear()
        self._node.create_timer(_ASK_EVERY, self._ask_guard)
        self._spin(_LISTENING)
        self.beats = {beat.node: beat for beat in self.heard["heartbeat"]}

    def rate(self, topic: str) -> float:
        return len(self.heard[topic]) / _LISTENING

    def publishers(self, topic: str) -> list[Any]:
        return self._node.get_publishers_info_by_topic(topic)

    def subscribers(self, topic: str) -> list[Any]:
        return [
            each for each in self._node.get_subscriptions_info_by_topic(topic) if each.node_name != "doctor"
        ]

    def elsewhere(self, topic: str) -> list[str]:
        """Published topics of this name, in any namespace."""
        names = (name for name, _ in self._node.get_topic_names_and_types())
        return [name for name in names if name.endswith(f"/{topic}") and self.publishers(name)]

    def _hear(self, topic: str, message: Any) -> None:
        self.heard[topic].append(message)

    def _ask_guard(self) -> None:
        if self._guard.service_is_ready():
            asked_at, answer = time.monotonic(), self._guard.call_async(GetState.Request())
            answer.add_done_callback(lambda _: self.round_trips.append(time.monotonic() - asked_at))

    def _spin(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            rclpy.spin_once(self._node, timeout_sec=0.05)
