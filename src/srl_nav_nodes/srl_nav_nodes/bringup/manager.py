"""Brings the nodes up in order, names one that falls silent, and shuts down in reverse."""

import time
from dataclasses import dataclass
from typing import Any

from diagnostic_msgs.msg import DiagnosticStatus
from lifecycle_msgs.msg import State, Transition
from lifecycle_msgs.srv import ChangeState
from srl_nav_interfaces.msg import Heartbeat

from srl_nav_nodes.common import qos
from srl_nav_nodes.common.lifecycle import HEARTBEAT_PERIOD, Job, SrlNode, run_node
from srl_nav_nodes.common.parameters import Settings
from srl_nav_nodes.common.peers import Peers

# The guard is first up and last down, and the supervisor, which sets things going, the reverse.
ORDER = ("guard", "simulator", "preprocessor", "encoder", "policy", "learner", "supervisor")
ON_ROBOT = ("guard", "preprocessor")  # these start themselves, and outlive the workstation's nodes
ON_WORKSTATION = ("encoder", "policy", "learner", "supervisor")
_TRANSITION_LIMIT = 120.0  # s; a first start compiles the simulator
_SHUTDOWN_LIMIT = 15.0  # s for a node that beats but cannot be asked; the launch file then signals it
_NEXT = {State.PRIMARY_STATE_UNCONFIGURED: "configure", State.PRIMARY_STATE_INACTIVE: "activate"}


@dataclass
class _Request:
    node: str
    instance: int
    label: str
    answer: Any
    sent_at: float


class Manager(Job):
    heartbeat_period = 0.1  # the robot stops on its silence, so that must show quickly

    def __init__(self, node: SrlNode, settings: Settings) -> None:
        super().__init__(node, settings)
        self._peers, self._log = Peers(), node.get_logger()
        self._own = ON_WORKSTATION if settings.on_robot else ORDER
        self._watched = (*self._own, *ON_ROBOT) if settings.on_robot else ORDER
        self._clients = {name: node.client(ChangeState, f"{name}/change_state") for name in self._own}
        self._request: _Request | None = None
        # Each transition is asked of each process once, so a user who cycles a node by hand is not overruled.
        self._asked: set[tuple[int, str]] = set()
        self._came_up: set[str] = set()
        self._ending_since: dict[str, float] = {}
        self._silent: set[str] = set()
        self._exit_status: int | None = None
        self._diagnosed_at, self._started_at = 0.0, time.monotonic()
        node.subscribe(Heartbeat, "heartbeat", self._peers.hear, qos.across_link(settings.on_robot))
        node.every(self.heartbeat_period, self._tick)

    def _tick(self) -> None:
        self._watch()
        if self._request and not self._is_settled(self._request):
            return
        self._request = None
        if self._exit_status is None:
            self._bring_up()
        else:
            self._shut_down()

    def _watch(self) -> None:
        busy = self._request.node if self._request else None  # a node in a transition sends no heartbeat
        silent = {
            name
            for name in self._watched
            if name != busy and self._peers.was_heard(name) and not self._peers.is_alive(name)
        }
        for name in silent - self._silent:
            effect = "the robot drives on without learning" if name == "learner" else "the robot is stopped"
            self._log.error(f"{name} has sent no heartbeat for {self._peers.silence(name):.1f} s; {effect}")
        for name in self._silent - silent:
            self._log.info(f"{name} is back")
        if silent != self._silent or time.monotonic() - self._diagnosed_at > 1.0:
            self._silent, self._diagnosed_at = silent, time.monotonic()
            for name in silent:
                self.node.diagnose(name, DiagnosticStatus.ERROR, "no heartbeat")
        for name in self._own:
            if self._peers[name].finished and self._exit_status is None:
                self._exit_status = int(bool(self._peers[name].fault))
                self._log.info(f"{name} has {'failed' if self._exit_status else 'finished'}; shutting down")

    def _bring_up(self) -> None:
        for name in self._watched:
            beat = self._peers[name]
            if self._peers.is_active(name):
                self._asked |= {(beat.instance, label) for label in _NEXT.values()}
                if name not in self._came_up and len(self._came_up) == len(self._watched) - 1:
                    self._log.info("all nodes are active")
                self._came_up.add(name)
            elif (
                name in self._own
                and self._peers.is_alive(name)
                and beat.state in _NEXT
                and self._ask(name, _NEXT[beat.state])
            ):
                return
            elif name not in self._came_up:
                if time.monotonic() - self._started_at > 30:
                    self._log.warning(
                        f"still waiting for {name} to become active", throttle_duration_sec=30.0
                    )
                return

    def _shut_down(self) -> None:
        for name in reversed(self._own):
            if self._peers.is_alive(name) and (self._peers[name].instance, "shutdown") not in self._asked:
                if time.monotonic() - self._ending_since.setdefault(name, time.monotonic()) < _SHUTDOWN_LIMIT:
                    self._ask(name, "shutdown")
                    return
                self._log.warning(f"{name} does not answer; shutting down without it")
                self._asked.add((self._peers[name].instance, "shutdown"))
        self.node.exit_status = self._exit_status

    def _ask(self, name: str, label: str) -> bool:
        instance, client = self._peers[name].instance, self._clients[name]
        if (instance, label) in self._asked or not client.service_is_ready():
            return False
        self._asked.add((instance, label))
        answer = client.call_async(ChangeState.Request(transition=Transition(label=label)))
        self._request = _Request(name, instance, label, answer, time.monotonic())
        return True

    def _is_settled(self, request: _Request) -> bool:
        waited, beat = time.monotonic() - request.sent_at, self._peers[request.node]
        if request.answer.done():
            if not request.answer.result().success and self._peers.silence(request.node) > waited - 0.05:
                return waited > _TRANSITION_LIMIT  # the next heartbeat says why
            if not request.answer.result().success:
                self._log.error(f"{request.node} did not {request.label}: {beat.fault}")
            return True
        if waited > 2.0 and self._peers.silence(request.node) < 2 * HEARTBEAT_PERIOD:
            # It is idle, so the request or the answer was lost while the two were discovering each other.
            if not beat.fault and beat.state != State.PRIMARY_STATE_FINALIZED:
                self._asked.discard((request.instance, request.label))
            return True
        if waited > _TRANSITION_LIMIT:
            self._log.error(f"{request.node} did not {request.label} within {_TRANSITION_LIMIT:.0f} s")
        return waited > _TRANSITION_LIMIT


def main() -> int:
    return run_node("manager", Manager, self_starting=True)
