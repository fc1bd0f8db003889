"""A new command at each step or, from a navigator, at each state. It is repeated while states keep coming."""

import time
from collections import deque
from contextlib import suppress
from functools import partial

import numpy as np
from geometry_msgs.msg import Twist, TwistStamped
from srl_nav_interfaces.msg import Action, State, Step

from srl_nav.errors import InputError
from srl_nav.geometry.poses import from_frame
from srl_nav.navigation.agent import Agent, Pilot
from srl_nav.navigation.map_agent import MapAgent
from srl_nav.navigation.navigator import Navigator
from srl_nav.recipes import recipe_for
from srl_nav.representation.encoder import Estimate
from srl_nav.safety.guard import STOP
from srl_nav.sensing.observation import Observation
from srl_nav.sensing.ros_fields import floor_of, observation_of, stamp_of
from srl_nav.task.decision import Decision, Status
from srl_nav_nodes.common import qos
from srl_nav_nodes.common.frames import Broadcaster, home_link
from srl_nav_nodes.common.lifecycle import SrlNode, run_node
from srl_nav_nodes.common.messages import header, twist
from srl_nav_nodes.common.parameters import Settings
from srl_nav_nodes.driving.displays import Displays
from srl_nav_nodes.driving.models import ModelJob

# Seconds of silence, from the supervisor and from the encoder, after which the robot is stopped.
_STEP_LEASE, _STATE_LEASE = 0.35, 0.36


class Policy(ModelJob):
    def __init__(self, node: SrlNode, settings: Settings) -> None:
        super().__init__(node, settings)
        if settings.training:
            self._driver = recipe_for(self.params, settings.annotations()).driver(settings.start())
        elif (agent := self.slots.use(node.status.models[0])) and not agent.has_policy:
            raise InputError(f"{settings.run}: holds an encoder alone; make a run of it with fit-policy")
        self._step, self._heard_at, self._state_at = Step(), 0.0, 0.0
        self._model_id = node.status.models[0] if node.status.models else ""
        self._states: deque[State] = deque(maxlen=10)
        self._action: Action | None = None
        self._episode: tuple | None = None
        self._pilot: tuple[tuple, Pilot, str] | None = None  # with what it was made for, and its refusal
        self._decision, self._decided_at = Decision(STOP), 0
        self._moving, self._displays = False, Displays(node)
        self._frames = Broadcaster(node) if settings.explores and settings.on_robot else None
        self._actions = node.publisher(Action, "action", qos.RELIABLE)
        self._commands = node.publisher(TwistStamped, "cmd_vel_raw", qos.RELIABLE)
        node.subscribe(State, "state", self._on_state, qos.RELIABLE)
        node.subscribe(Step, "step", self._on_step, qos.RELIABLE)
        node.every(0.25 if settings.lockstep else 0.05, self._tick)
        node.every(0.4, self._refresh)

    @property
    def _drives_on(self) -> bool:
        """Whether a navigator is under way to this step's goal, and so need not wait for the step clock."""
        return self.settings.navigates and self._pilot is not None and self._pilot[0] == self._purpose

    @property
    def _navigator(self) -> Navigator | None:
        return self._pilot[1] if self._pilot and isinstance(self._pilot[1], Navigator) else None

    @property
    def _purpose(self) -> tuple:
        return (
            self._step.placed_at,
            self._step.model_id,
            self._step.episode,
            *self._step.goal,
            *self._step.heading,
        )

    def stop(self) -> None:
        self._step, self._decision = Step(), Decision(STOP)
        self._brake()

    def _warm_up(self, agent: Agent) -> None:
        agent.warm_up_pilot()

    def _brake(self) -> None:
        if self._moving:  # with no stamp, as a stop rests on no observation
            self._commands.publish(TwistStamped(twist=Twist()))
            self._moving = False

    def _refresh(self) -> None:
        """The zones and the displays."""
        explorer = getattr(self._driver, "explorer", None) if self.settings.explores else None
        if explorer and explorer.costmap:
            self._displays.show_map(explorer.costmap)
            self._displays.show_obstacles(from_frame(explorer.pose, explorer.floor.things))
        if self.settings.navigates:
            agent = self.slots.use(self._model_id)
            if isinstance(agent, MapAgent):
                with suppress(InputError):  # the next goal is refused with the cause
                    agent.annotate(self.settings.annotations())
                if self._drives_on and self._navigator and self._navigator.zones is not agent.costmap.zones:
                    self._pilot = self._purpose, *self._set_off(agent)  # a new zone counts at once
                self._displays.show_map(agent.costmap)
            self._displays.show_drive(self._navigator if self._step.mode != Step.IDLE else None)
            if self._navigator and self._step.mode != Step.IDLE and self._navigator.floor.trouble:
                self.node.get_logger().warning(self._navigator.floor.trouble, throttle_duration_sec=30.0)

    def _tick(self) -> None:
        if time.monotonic() - self._heard_at > _STEP_LEASE:
            self.stop()
        elif self._step.mode != Step.IDLE and not self.settings.lockstep:
            self._repeat()

    def _repeat(self) -> None:
        """More often than scans come, so that the guard can tell a lost packet from a lost link."""
        if time.monotonic() - self._state_at > _STATE_LEASE:
            self._brake()
        elif self._action or self._drives_on:
            state = self._states[-1]
            unsafe = state.blind and self._step.mode == Step.DRIVE
            self._command(stamp_of(state), Twist() if unsafe else twist(*self._decision.command))

    def _on_step(self, step: Step) -> None:
        self._heard_at, self._model_id = time.monotonic(), step.model_id or self._model_id
        if step.mode == Step.IDLE:
            self.stop()
            if step.probe and self._states:
                self._commands.publish(TwistStamped(header=self._states[-1].header))
            return
        known = self._action and self._action.step == step.step and stamp_of(self._action) >= stamp_of(step)
        self._step = step
        if not known:
            self._action = None
            self._choose()
        elif self._action and self.settings.lockstep:  # the step is repeated, so someone missed the answer
            self._send(self._action)

    def _on_state(self, state: State) -> None:
        fresh = not self._states or stamp_of(state) != stamp_of(self._states[-1])
        if fresh:
            self._state_at = time.monotonic()
        self._states.append(state)
        if self._step.mode == Step.IDLE:
            return
        if self._action is None:
            self._choose()
        if fresh and not self.settings.lockstep:
            if self._drives_on and self._serves(state):
                self._decide(state)
            self._repeat()

    def _serves(self, state: State) -> bool:
        return (state.model_id, state.placed_at) == (self._step.model_id, self._step.placed_at)

    def _choose(self) -> None:
        """Act on the step's own state. In real time, a later one serves if that was lost."""
        step = self._step
        usable = [
            state
            for state in self._states
            if self._serves(state)
            and (
                stamp_of(state) == stamp_of(step)
                or (stamp_of(state) > stamp_of(step) and not self.settings.lockstep)
            )
        ]
        if not usable or (
            self.slots.use(step.model_id) is None and (step.model_id or step.mode == Step.DRIVE)
        ):
            return
        state = usable[0]
        if not (self._drives_on and stamp_of(state) <= self._decided_at):
            self._decide(state)
        command, status, reason, index = self._decision
        self._action = Action(
            header=state.header,
            step=step.step,
            model_id=step.model_id,
            state_model_id=state.model_id,
            index=index,
            command=twist(*command),
            status=status.value,
            reason=reason,
            path_left=self._navigator.path.length if self._navigator and self._navigator.path else 0.0,
        )
        self._send(self._action)

    def _decide(self, state: State) -> None:
        step, seen, agent = self._step, observation_of(state), self.slots.use(self._step.model_id)
        if self._drives_on and stamp_of(state) == self._decided_at:
            return
        values, covariance = np.array(state.values, np.float32), np.reshape(state.covariance, (3, 3))
        estimate = Estimate(
            values,
            state.trouble,
            state.blind,
            state.wants_view,
            state.hopeless,
            np.reshape(state.lookouts, (-1, 2)),
            covariance,
            state.likely,
        )
        greedy = partial(self._ask, agent, seen, estimate) if agent else None
        if step.mode == Step.EXPLORE:
            if is_new := self._episode != (step.episode, step.placed_at):
                self._episode = step.episode, step.placed_at
                self._driver.begin(step.episode, at_home=not self.settings.on_robot)
            views = (floor_of(each) for each in list(self._states)[:-4:-1] if self._serves(each))
            seen = seen._replace(
                floor=seen.floor or next(filter(None, views), None)
            )  # not every state has one
            self._decision = self._driver.step(seen, greedy)
            if self._frames and (explorer := getattr(self._driver, "explorer", None)):
                self._frames.publish(home_link(stamp_of(state), state.odom_frame, explorer.pose, state.odom))
            if is_new:
                self._refresh()
            if self._decision.reason:
                self.node.get_logger().info(self._decision.reason, throttle_duration_sec=10.0)
        else:
            assert greedy
            self._decision = greedy()
        self._decided_at = stamp_of(state)

    def _ask(self, agent: Agent, seen: Observation, estimate: Estimate) -> Decision:
        if self._pilot is None or self._pilot[0] != self._purpose:
            self._pilot = self._purpose, *self._set_off(agent)
        _, pilot, refusal = self._pilot
        return Decision(STOP, Status.GAVE_UP, refusal) if refusal else pilot.step(seen, estimate)

    def _set_off(self, agent: Agent) -> tuple[Pilot, str]:
        """And its refusal. A navigator that is still moving takes the next goal itself, with no jolt."""
        step, last = self._step, self._navigator if self._moving else None
        try:
            if not isinstance(agent, MapAgent):
                (pilot := agent.new_pilot()).go_to(*step.goal)
                return pilot, ""
            agent.annotate(self.settings.annotations())
            is_same = self._pilot and self._pilot[0][:2] == self._purpose[:2]
            navigator = last if last and is_same and last.zones is agent.costmap.zones else agent.new_pilot()
            if is_same and self._navigator:  # a low thing beside the robot is out of view
                navigator.floor = self._navigator.floor
            navigator.go_to(*step.goal, *step.heading, anyway=True)  # the supervisor has vetted a user's
            return navigator, ""
        except InputError as error:
            return agent.new_pilot(), f"the goal was refused: {error}"

    def _send(self, action: Action) -> None:
        self._command(stamp_of(action), action.command)
        self._actions.publish(action)

    def _command(self, stamp: int, command: Twist) -> None:
        self._moving = True
        self._commands.publish(TwistStamped(header=header(stamp), twist=command))


def main() -> int:
    return run_node("policy", Policy)
