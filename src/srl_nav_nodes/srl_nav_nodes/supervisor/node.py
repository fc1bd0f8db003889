"""The step clock: it opens and closes steps, and names the model that serves each."""

import time
from collections import deque

import numpy as np
from geometry_msgs.msg import Point, PoseStamped, TwistStamped
from srl_nav_interfaces.msg import Action, Episode, GroundTruth, Heartbeat, Model, Observation, State, Step
from srl_nav_interfaces.srv import SetGoal
from std_srvs.srv import Trigger

from srl_nav.experience.open_step import OpenStep
from srl_nav.sensing.ros_fields import stamp_of
from srl_nav.sensing.synchroniser import SECOND, is_late
from srl_nav.task.decision import Decision, Status
from srl_nav_nodes.bringup.manager import ORDER
from srl_nav_nodes.common import qos
from srl_nav_nodes.common.lifecycle import Job, SrlNode, run_node
from srl_nav_nodes.common.messages import HOME_FRAME, command_in, header, time_message
from srl_nav_nodes.common.parameters import Settings
from srl_nav_nodes.common.peers import Peers
from srl_nav_nodes.supervisor.exploration import Exploration
from srl_nav_nodes.supervisor.goals import Goals
from srl_nav_nodes.supervisor.mission import Mission, Moment
from srl_nav_nodes.supervisor.simulated_episodes import SimulatedEpisodes
from srl_nav_nodes.supervisor.tracked_episodes import TrackedEpisodes

_REPEAT = 0.1  # s between repeats of the step
_MANAGER_SILENCE = 0.3
_RIVAL = "a second {} is running; stop the other workstation or simulation"
_BREAK = 2.0  # s without the robot after which it must be asked anew to move
_ANSWER_LIMIT = 2.0  # s that lockstep waits for a restarted node's answer before closing a step without it


class Supervisor(Job):
    def __init__(self, node: SrlNode, settings: Settings) -> None:
        super().__init__(node, settings)
        self._peers = Peers()
        self._mission, from_robot = self._choose_mission(), qos.across_link(settings.on_robot)
        self._moments: deque[Moment] = deque(maxlen=2)
        self._observation: Observation | None = None
        self._truths: deque[GroundTruth] = deque(maxlen=20)
        self._open: tuple[OpenStep, Moment, int] | None = None  # with its start and its episode
        self._model_id = self._paused_for = ""
        self._is_linked = settings.lockstep  # discovery can take seconds, above all with keys
        self._announced: Model | None = None
        self._announced_at = self._sent_at = self._moment_at = self._echo_at = 0.0
        self._steps = node.publisher(Step, "step", qos.RELIABLE)
        self._models = node.publisher(Model, "model", qos.LATCHED)
        node.subscribe(Heartbeat, "heartbeat", self._on_heartbeat, from_robot, always=True)
        node.subscribe(Model, "model", self._on_model, qos.LATCHED, always=True)
        node.subscribe(PoseStamped, "goal_pose", self._on_goal_pose, qos.RELIABLE)
        node.subscribe(Action, "action", self._on_action, qos.RELIABLE)
        node.subscribe(TwistStamped, "cmd_vel_executed", self._on_executed, from_robot)
        if isinstance(self._mission, Goals):
            node.subscribe(State, "state", self._on_state, qos.RELIABLE)
        else:
            node.subscribe(Observation, "observation", self._on_observation, from_robot)
        if self._mission.needs_truth:
            node.subscribe(GroundTruth, "ground_truth", self._on_truth, qos.RELIABLE)
        node.serve(SetGoal, "set_goal", self._serve_goal)
        node.serve(Trigger, "cancel", self._serve_cancel)
        node.serve(Trigger, "start", self._serve_start)
        node.every(_REPEAT / 2, self._tick)

    def _choose_mission(self) -> Mission:
        settings, params = self.settings, self.params
        if settings.navigates and not params.graph.episodes:
            return Goals(self.node, settings, self._peers)
        on_robot = Exploration if settings.explores else TrackedEpisodes
        return (on_robot if settings.on_robot else SimulatedEpisodes)(
            self.node, settings, self._peers, self._advance
        )

    def stop(self) -> None:
        self._mission.cancel("the supervisor was deactivated")
        self._open = None
        self._send()

    def _on_observation(self, observation: Observation) -> None:
        self._observation = observation
        if isinstance(self._mission, TrackedEpisodes):
            self._mission.publish_truth(observation)
        self._collect(stamp_of(observation))

    def _on_truth(self, truth: GroundTruth) -> None:
        self._truths.append(truth)
        if self._observation:
            self._collect(stamp_of(self._observation))

    def _collect(self, stamp: int) -> None:
        """Make a moment of the newest observation, once its true pose is here if one is needed."""
        self._end_if_broken_off()
        newest = self._moments[-1].stamp if self._moments else None
        truth = next((truth for truth in reversed(self._truths) if stamp_of(truth) == stamp), None)
        if stamp == newest or is_late(stamp, newest) or (self._mission.needs_truth and truth is None):
            return
        if newest is not None and stamp < newest:
            self._mission.cancel("the robot's clock jumped back")
            self._moments.clear()
        self._moments.append(Moment(stamp, self._observation, truth))
        self._moment_at = time.monotonic()
        self._advance()

    def _on_state(self, state: State) -> None:
        assert isinstance(self._mission, Goals)
        self._mission.see(state)
        self._collect(stamp_of(state))
        self._advance()

    def _on_action(self, action: Action) -> None:
        if self._open:
            decision = Decision(
                command_in(action.command), Status(action.status), action.reason, action.index
            )
            self._open[0].note_action(action.step, stamp_of(action), decision)
            self._advance()

    def _on_executed(self, executed: TwistStamped) -> None:
        self._end_if_broken_off()
        self._echo_at, self._is_linked = time.monotonic(), True
        if self._open:
            self._open[0].note_executed(stamp_of(executed), command_in(executed.twist))
            self._advance()

    def _hindrance(self, last_heard: float) -> str:
        """Why the robot cannot be moved now."""
        if self._peers["guard"].held:
            return self._peers["guard"].fault or "a joystick has the robot"
        if rival := self._peers.rival:
            return _RIVAL.format(rival)
        broken_off = not self.settings.lockstep and time.monotonic() - last_heard > _BREAK
        return f"the robot or a node has not answered for {_BREAK:.0f} s" if broken_off else ""

    def _refusal(self) -> str:
        """Why it cannot set off now. A drive begun while a node is away would end at its return."""
        away = [
            name
            for name in ORDER
            if name != "learner" and self._peers.was_heard(name) and not self._peers.is_active(name)
        ]
        away += ["manager"] * self._is_paused()
        causes = [self._hindrance(self._moment_at), *(f"{name} is not running" for name in away)]
        causes += ["commands do not reach the guard yet"] * (not self._is_linked)
        return next(filter(None, causes), "")

    def _end_if_broken_off(self) -> None:
        """So that the robot does not set off by itself when a link, a node or the operator lets go."""
        if not (self._mission.needs_consent and self._mission.moves_robot):
            self._echo_at = time.monotonic()
        elif reason := self._hindrance(min(self._echo_at, self._moment_at)):
            self._mission.cancel(reason)

    def _advance(self) -> None:
        self._end_if_broken_off()
        mission, newest = self._mission, self._moments[-1] if self._moments else None
        was_open = self._open is not None
        if self._open:
            step, start, episode = self._open
            if mission.under_way and mission.episode == episode:
                if not (newest and self._is_over(step, newest)):
                    return
                mission.close_step(step, start, newest)
            self._open = None
        self._model_id = self._ready_model() or self._model_id
        begin = None if self._is_paused() else mission.wants_step(newest, self._model_id)
        if begin:
            self._open = OpenStep(mission.steps, begin.stamp), begin, mission.episode
        if begin or (was_open and not self.settings.lockstep):
            self._send()

    def _is_over(self, step: OpenStep, newest: Moment) -> bool:
        if newest.stamp <= step.stamp:
            return False
        if self.settings.lockstep:
            return step.is_answered or time.monotonic() - self._moment_at > _ANSWER_LIMIT
        # End at the scan nearest to the step interval: the next is due a scan period from now.
        period = newest.stamp - self._moments[0].stamp
        due = newest.stamp + period / 2 - step.stamp >= self.params.task.step_interval * SECOND
        return due or bool(newest.truth and newest.truth.crashed)

    def _is_paused(self) -> bool:
        """Once there has been a manager, nothing moves without one. Nor may our steps reach another graph."""
        peers, cause = self._peers, ""
        silent = peers.was_heard("manager") and peers.silence("manager") > _MANAGER_SILENCE
        if peers.rival:
            cause = _RIVAL.format(peers.rival)
        elif silent and not peers.is_alive("manager"):
            cause = "manager has sent no heartbeat; the robot is stopped"
        if cause != self._paused_for:
            self._paused_for = cause
            self.node.report(cause)
        return silent or bool(cause)

    def _tick(self) -> None:
        self._advance()
        holders = self._peers["encoder"], self._peers["policy"]
        if any(self._model_id not in beat.models for beat in holders):  # one was restarted in mid-step
            self._model_id = self._ready_model() or self._model_id
        missed = self._announced and any(self._announced.id not in beat.models for beat in holders)
        if (
            missed and time.monotonic() - self._announced_at > 3.0
        ):  # the learner may no longer be there to ask
            self._announced_at = time.monotonic()
            self._models.publish(self._announced)
        if time.monotonic() - self._sent_at > _REPEAT or self._is_paused():
            self._send()

    def _send(self) -> None:
        mission = self._mission
        step = Step(model_id=self._model_id, placed_at=time_message(mission.placed_at), step=mission.steps)
        if self._open and not self._is_paused():
            step.header, step.mode, step.episode = header(self._open[0].stamp), mission.mode, mission.episode
            step.goal = mission.goal.astype(np.float32)
        step.probe = not self._is_linked
        self._steps.publish(step)
        self._sent_at = time.monotonic()

    def _ready_model(self) -> str:
        """The newest model, if the encoder and the policy both hold it."""
        encoders, policies = self._peers["encoder"].models, self._peers["policy"].models
        return encoders[-1] if encoders and encoders[-1:] == policies[-1:] else ""

    def _on_heartbeat(self, beat: Heartbeat) -> None:
        restarted, known = self._peers[beat.node].instance != beat.instance, self._peers.was_heard(beat.node)
        self._peers.hear(beat)
        if beat.node in ("guard", "policy") and (restarted or not self._peers.is_active(beat.node)):
            self._is_linked = self.settings.lockstep
        if self._peers.rival:
            self._end_if_broken_off()
            return
        if restarted and known and beat.node != "learner" and self._mission.needs_consent:
            self._mission.cancel(f"{beat.node} was restarted")
        if restarted and beat.node == "learner" and self._announced and not self.settings.training:
            self._models.publish(self._announced)  # or it would take the run's model for the one that drives
        if self.node.active and not self._open:
            self._advance()

    def _on_model(self, model: Model) -> None:
        self._announced, self._announced_at = model, time.monotonic()

    def _on_goal_pose(self, goal: PoseStamped) -> None:
        self._set_goal(goal.pose.position, goal.header.frame_id)

    def _serve_goal(self, request: SetGoal.Request, response: SetGoal.Response) -> SetGoal.Response:
        response.message = self._set_goal(request.goal, HOME_FRAME) if self.node.active else "not active"
        response.accepted = not response.message
        return response

    def _serve_cancel(self, request: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        response.success = self._mission.moves_robot
        self._mission.cancel("cancelled by the user")
        return response

    def _serve_start(self, request: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        if not (self.node.active and self._moments):
            response.message = (
                "no observation has come from the robot" + self._mission.needs_truth * " and its tracker"
            )
        else:
            response.message = self._refusal() or self._mission.start(self._moments[-1])
        response.success = not response.message
        return response

    def _set_goal(self, point: Point, frame: str) -> str:
        goal = np.array([point.x, point.y])
        refusal = f"its frame is {frame}, not {HOME_FRAME}" if frame not in ("", HOME_FRAME) else ""
        refusal = refusal or self._refusal() or self._mission.set_goal(goal, self._model_id)
        if refusal:
            self.node.get_logger().warning(f"goal refused: {refusal}")
            self._mission.announce(0, goal, Episode.REFUSED, refusal, 0)
        return refusal


def main() -> int:
    return run_node("supervisor", Supervisor)
