"""Every use of a name that is private to rclpy, which has no public way to these on Humble or Jazzy."""

from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.lifecycle import LifecycleNode
from rclpy.node import Node
from rclpy.parameter import Parameter


def parameter_overrides(node: Node) -> dict[str, Parameter]:
    """All that the node was started with, declared or not."""
    return node._parameter_overrides


def current_state(node: LifecycleNode) -> tuple[int, str]:
    return node._state_machine.current_state


def offered_transitions(node: LifecycleNode) -> list[tuple[int, str]]:
    return [(number, label) for number, label, *_ in node._state_machine.available_transitions]


def wrap_change_state(node: LifecycleNode, wrapper: Callable[..., Any]) -> None:
    """`wrapper` then serves `change_state`, and is given rclpy's own callback first."""
    service = node._service_change_state
    service.callback = partial(wrapper, service.callback)


def destroy_state_machine(node: LifecycleNode) -> None:
    """rclpy leaves it, and it keeps DDS's threads running."""
    node._state_machine.destroy_when_not_in_use()
