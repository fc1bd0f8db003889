"""Joins the step clock and a mission to the graph's topics and services."""

import time
from collections import deque

import numpy as np
from geometry_msgs.msg import TwistStamped
from srl_nav_interfaces.msg import Action, GroundTruth, Heartbeat, Model, Observation, State, Step
from std_srvs.srv import Trigger

from srl_nav.errors import InputError
from srl_nav.geometry.poses import state_to_pose
from srl_nav.sensing.ros_fields import stamp_of
from srl_nav.task.decision import Decision, Status
from srl_nav_nodes.common import qos
from srl_nav_nodes.common.lifecycle import Job, SrlNode, run_node
from srl_nav_nodes.common.messages import command_in, header, time_message
from srl_nav_nodes.common.parameters import Settings
from srl_nav_nodes.supervisor.actions import Backend
from srl_nav_nodes.supervisor.exploration import Exploration
from srl_nav_nodes.supervisor.goals import Goals
from srl_nav_nodes.supervisor.mission import Mission, Moment, Phase
from srl_nav_nodes.supervisor.nav2 import Nav2
from srl_nav_nodes.supervisor.readiness import Cause, Hindrance, Readiness
from srl_nav_nodes.supervisor.reports import Reports
from srl_nav_nodes.supervisor.requests import Requests
from srl_nav_nodes.supervisor.simulated_episodes import SimulatedEpisodes
from srl_nav_nodes.supervisor.step_clock import REPEAT, ClockState, StepClock
from srl_nav_nodes.supervisor.tracked_episodes import TrackedEpisodes

_ANNOUNCE_AGAIN = 3.0  # s


class Supervisor(Job):
    def __init__(self, node: SrlNode, settings: Settings) -> None:
        super().__init__(node, settings)
        readiness = self._readiness = Readiness(settings.lockstep, time.monotonic)
        reports, from_robot = Reports(node), qos.across_link(settings.on_robot)
        mission = self._mission = self._choose_mission(reports)
        interval = None if settings.lockstep else self.params.task.step_interval
        self._clock = StepClock(mission, readiness, interval, self._send, time.monotonic)
        self._observation: Observation | None = None
        self._truths: deque[GroundTruth] = deque(maxlen=20)
        self._announced: Model | None = None
        self._announced_at = 0.0
        self._pause: Cause | None = None
        self._steps = node.publisher(Step, "step", qos.RELIABLE)
        self._models = node.publisher(Model, "model", qos.LATCHED)
        node.subscribe(Heartbeat, "heartbeat", self._on_heartbeat, from_robot, always=True)
        node.subscribe(Model, "model", self._on_model, qos.LATCHED, always=True)
        node.subscribe(Action, "action", self._on_action, qos.RELIABLE)
        node.subscribe(TwistStamped, "cmd_vel_executed", self._on_executed, from_robot)
        requests, self._nav2 = Requests(node, mission, readiness, reports, _why_no_goals(settings)), None
        if isinstance(mission, Goals):
            self._nav2 = Nav2(node, readiness, Backend(requests, mission, 0.8 * self.params.robot.max_speed))
            node.subscribe(State, "state", self._on_state, qos.RELIABLE)
        else:
            node.subscribe(Observation, settings.observation_topic, self._on_observation, qos.RELIABLE)
        if mission.needs_truth:
            node.subscribe(GroundTruth, "ground_truth", self._on_truth, qos.RELIABLE)
        node.serve(Trigger, "cancel", self._serve_cancel)
        node.serve(Trigger, "start", self._serve_start)
        node.every(REPEAT / 2, self._tick)

    def _choose_mission(self, reports: Reports) -> Mission:
        settings = self.settings
        if settings.navigates and not self.params.graph.episodes:
            from srl_nav_nodes.supervisor.floor import Floor  # here, as only this mission needs Numba

            self._floor = Floor(settings.run, self.params)
            reports.say("waiting for a goal")
            return Goals(reports, self._require_reachable)
        on_robot = Exploration if settings.explores else TrackedEpisodes
        kind = on_robot if settings.on_robot else SimulatedEpisodes
        return kind(self.node, settings, self._readiness.peers, reports, lambda: self._clock.advance())

    def start(self) -> None:
        if self._nav2:
            self._nav2.take_goals(True)

    def stop(self) -> None:
        self._clock.stop("the supervisor was deactivated")
        if self._nav2:
            self._nav2.take_goals(False)

    def _require_reachable(self, point: np.ndarray) -> None:
        if self._announced and self._floor.model_id != self._announced.id == self._clock.model_id:
            self._floor.swap(self._announced.content.tobytes())
        self._floor.require_reachable(point)

    def _on_observation(self, observation: Observation) -> None:
        self._observation = observation
        if isinstance(self._mission, TrackedEpisodes):
            self._mission.publish_truth(observation)
        self._collect(observation)

    def _on_truth(self, truth: GroundTruth) -> None:
        self._truths.append(truth)
        if self._observation:
            self._collect(self._observation)

    def _collect(self, observation: Observation) -> None:
        """Make a moment of it, once its true pose is here if one is needed."""
        stamp = stamp_of(observation)
        truth = next((truth for truth in reversed(self._truths) if stamp_of(truth) == stamp), None)
        if truth or not self._mission.needs_truth:
            self._clock.add(Moment(stamp, observation, truth))

    def _on_state(self, state: State) -> None:
        assert isinstance(self._mission, Goals)
        is_sure = state.model_id and not state.trouble
        self._mission.see(stamp_of(state), state_to_pose(state.values) if is_sure else None)
        self._clock.add(Moment(stamp_of(state)))

    def _on_action(self, action: Action) -> None:
        if step := self._clock.step:
            decision = Decision(
                command_in(action.command), Status(action.status), action.reason, action.index
            )
            step.note_action(action.step, stamp_of(action), decision)
            if isinstance(self._mission, Goals) and action.step == self._mission.steps:
                self._mission.path_left = action.path_left
            self._clock.advance()

    def _on_executed(self, executed: TwistStamped) -> None:
        self._clock.end_if_interrupted()
        self._readiness.hear_echo()
        if step := self._clock.step:
            step.note_executed(stamp_of(executed), command_in(executed.twist))
            self._clock.advance()

    def _on_heartbeat(self, beat: Heartbeat) -> None:
        was_restarted = self._readiness.hear(beat)
        if self._readiness.peers.rival:
            self._clock.end_if_interrupted()
        if was_restarted:
            self._mission.on_restart(beat.node)
        if was_restarted and beat.node == "learner" and self._announced and not self.settings.training:
            self._models.publish(self._announced)  # or it would take the run's model for the one that drives
        if self.node.active and self._clock.state is ClockState.IDLE:
            self._clock.advance()

    def _on_model(self, model: Model) -> None:
        self._announced, self._announced_at = model, time.monotonic()

    def _tick(self) -> None:
        self._clock.tick()
        pause = self._readiness.pause()
        pause = (
            pause if pause and pause.hindrance is not Hindrance.NODE_AWAY else None
        )  # a late beat is no fault
        if pause != self._pause:
            self._pause = pause
            self.node.report(str(pause or ""))
        missed = self._announced and not self._clock.is_held(self._announced.id)
        if missed and time.monotonic() - self._announced_at > _ANNOUNCE_AGAIN:  # the learner may be gone
            self._announced_at = time.monotonic()
            self._models.publish(self._announced)

    def _send(self) -> None:
        mission, clock = self._mission, self._clock
        step = Step(model_id=clock.model_id, placed_at=time_message(mission.placed_at), step=mission.steps)
        if clock.step and clock.state is ClockState.STEPPING:
            step.header, step.episode = header(clock.step.stamp), mission.episode
            step.mode = Step.EXPLORE if self.settings.training else Step.DRIVE
            step.goal = mission.goal.astype(np.float32)
            step.heading = [] if mission.heading is None else [mission.heading]
        step.probe = not self._readiness.is_linked
        self._steps.publish(step)

    def _serve_cancel(self, request: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        response.success = self._mission.phase is not Phase.WAITING
        self._mission.cancel("cancelled by the user")
        return response

    def _serve_start(self, request: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        try:
            if not (self.node.active and self._clock.newest):
                tracker = " and its tracker" * self._mission.needs_truth
                raise InputError(f"no observation has come from the robot{tracker}")
            if cause := self._readiness.refusal():
                raise InputError(str(cause))
            self._mission.start(self._clock.newest)
            response.success = True
        except InputError as refusal:
            response.message = str(refusal)
        return response


def _why_no_goals(settings: Settings) -> str:
    if settings.training or settings.params.graph.episodes:
        return f"the graph is {'training' if settings.training else 'scoring episodes'}"
    return "this agent has no learned pose, so it drives only to the goals that it was trained on"


def main() -> int:
    return run_node("supervisor", Supervisor)
