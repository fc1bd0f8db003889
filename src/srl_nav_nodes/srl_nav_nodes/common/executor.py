"""rclpy's executor builds its wait set anew for each message, at a cost that grows with every entity."""

import time
from typing import Any

from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node

LEAVE_LIMIT = 10  # s, after which SIGALRM ends a process that is stuck in leaving DDS
_LOOK_EVERY, _STAYS_FOR = 0.2, 5.0  # s


class Executor(SingleThreadedExecutor):
    """Most of a node's entities are its parameter and lifecycle services, which are seldom called.

    They are left out of all but a few waits a second, until one of them is called.
    """

    def __init__(self, node: Node) -> None:
        super().__init__()
        self.add_node(node)
        self._seldom, self._with_seldom = {*node.services, *node.waitables}, True
        self._looked_at = self._called_at = time.monotonic()

    def can_execute(self, entity: Any) -> bool:
        if entity in self._seldom:
            if not self._with_seldom:
                return False
            self._looked_at = time.monotonic()
        return super().can_execute(entity)

    def wait_for_ready_callbacks(self, *arguments: Any, **options: Any) -> Any:
        now = time.monotonic()
        self._with_seldom = now - self._looked_at > _LOOK_EVERY or now - self._called_at < _STAYS_FOR
        ready: Any = super().wait_for_ready_callbacks(*arguments, **options)
        if ready[1] in self._seldom:
            self._called_at = time.monotonic()
        return ready
