"""The lifecycle that every node shares. A node's work is a `Job`: built on configure, dropped on cleanup."""

import gc
import os
import secrets
import signal
import time
from collections.abc import Callable
from typing import Any

import rclpy
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from lifecycle_msgs.msg import State
from lifecycle_msgs.srv import ChangeState
from rclpy.clock import Clock, ClockType
from rclpy.lifecycle import LifecycleNode, LifecycleState, TransitionCallbackReturn
from rclpy.qos import QoSProfile
from rclpy.signals import SignalHandlerOptions
from rclpy.timer import Timer
from srl_nav_interfaces.msg import Heartbeat

from srl_nav.errors import SimulatorError, SrlNavError
from srl_nav.process import configure_process
from srl_nav_nodes.common import qos
from srl_nav_nodes.common import rclpy_private as private
from srl_nav_nodes.common.executor import LEAVE_LIMIT, Executor
from srl_nav_nodes.common.parameters import NodeParameters, Settings

HEARTBEAT_PERIOD = 0.25
_LOG_AGAIN = 10.0  # s


class Job:
    heartbeat_period = HEARTBEAT_PERIOD
    # Fast DDS's shared memory can stall, or stay deaf, after a process that uses it is killed or frozen.
    transports = "UDPv4"

    def __init__(self, node: "SrlNode", settings: Settings) -> None:
        self.node, self.settings, self.params = node, settings, settings.params

    def start(self) -> None:
        """Called once the node's publishers work."""

    def stop(self) -> None:
        """Called while they still do."""

    def close(self) -> None:
        """Free what dropping the job would not."""


class SrlNode(LifecycleNode):
    def __init__(self, name: str, job_class: type[Job]) -> None:
        super().__init__(name)
        self._job_class = job_class
        self._job: Job | None = None
        self._releases: list[Callable[[], Any]] = []
        self._node_parameters = NodeParameters(self)
        self._logged: dict[str, float] = {}
        self.kept: dict[str, Any] = {}  # what outlasts a job, and is destroyed with the node
        self.active = False
        self.exit_status: int | None = None
        self.status = Heartbeat(node=name, instance=secrets.randbits(63))
        self._heartbeats = self.create_publisher(
            Heartbeat, "heartbeat", qos.RELIABLE, event_callbacks=qos.publisher_events("heartbeat")
        )
        self._diagnostics = self.create_publisher(
            DiagnosticArray, "diagnostics", qos.RELIABLE, event_callbacks=qos.publisher_events("diagnostics")
        )
        self._diagnosed_at = 0.0
        # Timers on the node's own clock would stall under use_sim_time, or when NTP sets the time back.
        self._steady_clock = Clock(clock_type=ClockType.STEADY_TIME)
        self.create_timer(job_class.heartbeat_period, self.beat, clock=self._steady_clock)
        private.wrap_change_state(self, self._change_state_if_valid)

    def beat(self) -> None:
        self.status.state, label = private.current_state(self)
        self._heartbeats.publish(self.status)
        if time.monotonic() - self._diagnosed_at > 0.9:
            self._diagnosed_at, fault = time.monotonic(), self.status.fault
            level = DiagnosticStatus.OK if self.active and not fault else DiagnosticStatus.WARN
            self.diagnose(self.status.node, level, fault or label)

    def diagnose(self, name: str, level: bytes, message: str) -> None:
        if self._diagnostics.get_subscription_count():
            status = DiagnosticStatus(level=level, name=f"srl_nav: {name}", message=message)
            report = DiagnosticArray(status=[status])
            report.header.stamp = self.get_clock().now().to_msg()
            self._diagnostics.publish(report)

    def report(self, fault: str) -> None:
        """Log a fault, though not each time that it recurs, and pass it on. An empty one clears it."""
        if fault and fault != self.status.fault:
            now = time.monotonic()
            self._logged = {text: at for text, at in self._logged.items() if now - at < _LOG_AGAIN}
            if fault not in self._logged:
                self._logged[fault] = now
                self.get_logger().error(fault)
        self.status.fault = fault

    def publisher(self, kind: type, topic: str, profile: QoSProfile) -> Any:
        publisher = self.create_lifecycle_publisher(
            kind, topic, profile, event_callbacks=qos.publisher_events(topic)
        )
        self._releases.append(lambda: self.destroy_lifecycle_publisher(publisher))
        return publisher

    def subscribe(
        self,
        kind: type,
        topic: str,
        callback: Callable,
        profile: QoSProfile,
        always: bool = False,
        raw: bool = False,
    ) -> Any:
        """With `always`, messages count while inactive too, as latched ones come only once."""
        subscription = self.create_subscription(
            kind,
            topic,
            lambda msg: self._call(always, callback, msg),
            profile,
            event_callbacks=qos.subscription_events(topic),
            raw=raw,
        )
        self._releases.append(lambda: self.destroy_subscription(subscription))
        return subscription

    def every(self, period: float, callback: Callable[[], None]) -> Timer:
        timer = self.create_timer(period, lambda: self._call(False, callback), clock=self._steady_clock)
        self._releases.append(lambda: self.destroy_timer(timer))
        for each in self.timers:  # in phase, several share one waking of the executor
            each.reset()
        return timer

    def serve(self, kind: type, name: str, callback: Callable, **options: Any) -> None:
        service = self.create_service(kind, name, callback, qos_profile=qos.RELIABLE, **options)
        self._releases.append(lambda: self.destroy_service(service))

    def client(self, kind: type, name: str) -> Any:
        client = self.create_client(kind, name, qos_profile=qos.RELIABLE)
        self._releases.append(lambda: self.destroy_client(client))
        return client

    def on_configure(self, state: LifecycleState) -> TransitionCallbackReturn:
        self.report("")
        try:
            self._job = self._job_class(self, self._node_parameters.settings())
        except Exception as error:  # rclpy would swallow it unlogged
            self._release()
            self.report(f"cannot configure: {error if isinstance(error, SrlNavError) else repr(error)}")
            return TransitionCallbackReturn.FAILURE
        self._node_parameters.locked = True
        return TransitionCallbackReturn.SUCCESS

    def on_activate(self, state: LifecycleState) -> TransitionCallbackReturn:
        assert self._job
        super().on_activate(state)
        self.active = True
        if self._attempt("activate", self._job.start):
            return TransitionCallbackReturn.SUCCESS
        self.on_deactivate(state)
        return TransitionCallbackReturn.FAILURE

    def on_deactivate(self, state: LifecycleState) -> TransitionCallbackReturn:
        if self.active and self._job:
            self._attempt("stop cleanly", self._job.stop)
        self.active = False
        return super().on_deactivate(state)

    def on_cleanup(self, state: LifecycleState) -> TransitionCallbackReturn:
        if self._job:
            self._attempt("clean up", self._job.close)
        self._release()
        return TransitionCallbackReturn.SUCCESS

    def on_shutdown(self, state: LifecycleState) -> TransitionCallbackReturn:
        self.on_deactivate(state)
        return self.on_cleanup(state)

    def destroy_node(self) -> None:
        while self.kept:
            self.kept.popitem()[1].destroy()
        super().destroy_node()
        private.destroy_state_machine(self)

    def _attempt(self, what: str, hook: Callable[[], None]) -> bool:
        try:
            hook()
        except Exception as error:  # rclpy would swallow it unlogged
            self.report(f"cannot {what}: {error}")
            return False
        return True

    def _release(self) -> None:
        while self._releases:
            self._releases.pop()()
        self._job, self._node_parameters.locked = None, False
        self.status.models, self.status.finished = [], False

    def _call(self, always: bool, callback: Callable, *arguments: Any) -> None:
        try:
            if self._job and (always or self.active):
                callback(*arguments)
        except SrlNavError as error:
            self.report(str(error))
            self.status.finished |= isinstance(error, SimulatorError)

    def _change_state_if_valid(
        self, change: Callable, request: ChangeState.Request, response: ChangeState.Response
    ) -> Any:
        """rclpy raises on a transition that the state does not offer, which would end the process."""
        wanted, offered = request.transition, private.offered_transitions(self)
        if any(wanted.label == label if wanted.label else wanted.id == number for number, label in offered):
            response = change(request, response)
            self.beat()
            return response
        state, labels = private.current_state(self)[1], ", ".join(label for _, label in offered)
        self.get_logger().error(
            f"refused the transition {wanted.label or wanted.id}: {state} offers {labels or 'none'}"
        )
        response.success = False
        return response


def run_node(name: str, job_class: type[Job], self_starting: bool = False) -> int:
    """Spin until a signal, then shut down while the context is still up, so that last messages get out."""
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda received, frame: signals.append(received))
    configure_process()
    os.environ.setdefault("FASTDDS_BUILTIN_TRANSPORTS", job_class.transports)
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    executor = Executor(node := SrlNode(name, job_class))
    gc.freeze()  # a full collection over TensorFlow's modules would hold a callback up for 100 ms
    try:
        self_starting |= node.get_parameter("autostart").value
        if self_starting and node.trigger_configure() == TransitionCallbackReturn.SUCCESS:
            node.trigger_activate()
        while not signals and node.exit_status is None:
            executor.spin_once()  # the heartbeat wakes it
    finally:
        if private.current_state(node)[0] != State.PRIMARY_STATE_FINALIZED:
            node.trigger_shutdown()
        for _ in range(30 * bool(node.kept)):  # an action's client still awaits its result
            executor.spin_once(timeout_sec=0.005)
        signal.alarm(LEAVE_LIMIT)
        node.destroy_node()
        rclpy.shutdown()
        signal.alarm(0)
    return node.exit_status or 0
