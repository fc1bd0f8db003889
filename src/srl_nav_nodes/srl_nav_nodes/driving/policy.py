"""A new command at each step or, from a navigator, at each state. It is repeated while states keep coming."""

import time
from collections import deque
from functools import partial

import numpy as np
from geometry_msgs.msg import Twist, TwistStamped
from srl_nav_interfaces.msg import Action, State, Step

from srl_nav.errors import InputError
from srl_nav.navigation.agent import Agent, Pilot
from srl_nav.recipes import recipe_for
from srl_nav.representation.encoder import Estimate
from srl_nav.safety.guard import STOP
from srl_nav.sensing.observation import Observation
from srl_nav.sensing.ros_fields import observation_of, stamp_of
from srl_nav.task.decision import Decision, Status
from srl_nav_nodes.common import qos
from srl_nav_nodes.common.lifecycle import SrlNode, run_node
from srl_nav_nodes.common.messages import header, twist
from srl_nav_nodes.common.parameters import Settings
from srl_nav_nodes.driving.models import ModelJob

# Seconds of silence, from the supervisor and from the encoder, after which the robot is stopped.
_STEP_LEASE, _STATE_LEASE = 0.35, 0.36


class Policy(ModelJob):
    def __init__(self, node: SrlNode, settings: Settings) -> None:
        super().__init__(node, settings)
        if settings.training:
            self._driver = recipe_for(self.params).driver()
        elif (agent := self.slots.use(node.status.models[0])) and not agent.has_policy:
            raise InputError(f"{settings.run}: holds an encoder alone; make a run of it with fit-policy")
        self._step, self._heard_at, self._state_at = Step(), 0.0, 0.0
        self._states: deque[State] = deque(maxlen=10)
        self._action: Action | None = None
        self._episode: tuple | None = None
        self._pilot: tuple[tuple, Pilot, str] | None = None  # with what it was made for, and its refusal
        self._decision, self._decided_at = Decision(STOP), 0
        self._moving = False
        self._actions = node.publisher(Action, "action", qos.RELIABLE)
        self._commands = node.publisher(TwistStamped, "cmd_vel_raw", qos.RELIABLE)
        node.subscribe(State, "state", self._on_state, qos.RELIABLE)
        node.subscribe(Step, "step", self._on_step, qos.RELIABLE)
        node.every(0.25 if settings.lockstep else 0.05, self._tick)

    @property
    def _drives_on(self) -> bool:
        """Whether a navigator is under way to this step's goal, and so need not wait for the step clock."""
        return self.settings.navigates and self._pilot is not None and self._pilot[0] == self._purpose

    @property
    def _purpose(self) -> tuple:
        return self._step.episode, self._step.placed_at, self._step.model_id, tuple(self._step.goal)

    def stop(self) -> None:
        self._step, self._decision = Step(), Decision(STOP)
        self._brake()

    def _brake(self) -> None:
        if self._moving:  # with no stamp, as a stop rests on no observation
            self._commands.publish(TwistStamped(twist=Twist()))
            self._moving = False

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
        self._heard_at = time.monotonic()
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
        )
        greedy = partial(self._ask, agent, seen, estimate) if agent else None
        if step.mode == Step.EXPLORE:
            if self._episode != (step.episode, step.placed_at):
                self._episode = step.episode, step.placed_at
                self._driver.begin(step.episode, at_home=not self.settings.on_robot)
            self._decision = self._driver.step(seen, greedy)
            if self._decision.reason:
                self.node.get_logger().info(self._decision.reason, throttle_duration_sec=10.0)
        else:
            assert greedy
            self._decision = greedy()
        self._decided_at = stamp_of(state)

    def _ask(self, agent: Agent, seen: Observation, estimate: Estimate) -> Decision:
        if self._pilot is None or self._pilot[0] != self._purpose:
            pilot, refusal = agent.new_pilot(), ""
            try:
                pilot.go_to(*self._step.goal)
            except InputError as error:
                refusal = f"the goal was refused: {error}"
            self._pilot = self._purpose, pilot, refusal
        _, pilot, refusal = self._pilot
        return Decision(STOP, Status.GAVE_UP, refusal) if refusal else pilot.step(seen, estimate)

    def _send(self, action: Action) -> None:
        self._command(stamp_of(action), action.command)
        self._actions.publish(action)

    def _command(self, stamp: int, command: Twist) -> None:
        self._moving = True
        self._commands.publish(TwistStamped(header=header(stamp), twist=command))


def main() -> int:
    return run_node("policy", Policy)
