"""Every QoS profile that the graph uses."""

import warnings

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

with warnings.catch_warnings():  # Humble has no other name for this module, and Jazzy deprecates it
    warnings.simplefilter("ignore")
    from rclpy.qos_event import PublisherEventCallbacks, SubscriptionEventCallbacks

# Where other people's nodes are at the far end, a QoS mismatch is worth a warning. Elsewhere the
# handlers that give it would only slow down every spin of the executor.
_OUTSIDE_TOPICS = ("scan", "odom", "goal_pose")

RELIABLE = QoSProfile(depth=50, reliability=ReliabilityPolicy.RELIABLE, durability=DurabilityPolicy.VOLATILE)
BEST_EFFORT = QoSProfile(
    depth=10, reliability=ReliabilityPolicy.BEST_EFFORT, durability=DurabilityPolicy.VOLATILE
)
# An old command is worth nothing once there is a newer one.
NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.RELIABLE, durability=DurabilityPolicy.VOLATILE)
LATCHED = QoSProfile(
    depth=1, reliability=ReliabilityPolicy.RELIABLE, durability=DurabilityPolicy.TRANSIENT_LOCAL
)
STATIC = QoSProfile(
    depth=100, reliability=ReliabilityPolicy.RELIABLE, durability=DurabilityPolicy.TRANSIENT_LOCAL
)
# Lets a restarted learner catch up on the steps since its last save.
HISTORY = QoSProfile(
    depth=10_000, reliability=ReliabilityPolicy.RELIABLE, durability=DurabilityPolicy.TRANSIENT_LOCAL
)


def for_sensors(lockstep: bool) -> QoSProfile:
    """A real robot's scans are best-effort, and a reliable reader would silently get none."""
    return RELIABLE if lockstep else BEST_EFFORT


def across_link(on_robot: bool) -> QoSProfile:
    """For readers. Over Wi-Fi, a reliable one would hold fresh messages back until a lost one was resent."""
    return BEST_EFFORT if on_robot else RELIABLE


def publisher_events(topic: str) -> PublisherEventCallbacks:
    return PublisherEventCallbacks(use_default_callbacks=topic == "cmd_vel")


def subscription_events(topic: str) -> SubscriptionEventCallbacks:
    return SubscriptionEventCallbacks(use_default_callbacks=topic in _OUTSIDE_TOPICS)
