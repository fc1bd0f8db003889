"""A new action at each step, repeated in between for as long as states keep coming."""

import time
from collections import deque

import numpy as np
from geometry_msgs.msg import Twist, TwistStamped
from srl_nav_interfaces.msg import Action, State, Step

from srl_nav.errors import InputError
from srl_nav.representation.encoder import Estimate
from srl_nav.sensing.ros_fields import stamp_of
from srl_nav.task.actions import action_commands, command_of
from srl_nav.training.recipes import build_explorer, warm_up_explorer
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
            warm_up_explorer(self.params)
        elif (agent := self.slots.use(node.status.models[0])) and not agent.has_policy:
            raise InputError(f"{settings.run}: holds an encoder alone; make a run of it with fit-policy")
        self._step, self._heard_at, self._state_at = Step(), 0.0, 0.0
        self._states: deque[State] = deque(maxlen=10)
        self._action: Action | None = None
        self._episode: tuple | None = None
        self._previous: int | None = None
        self._moving = False
        self._actions = node.publisher(Action, "action", qos.RELIABLE)
        self._commands = node.publisher(TwistStamped, "cmd_vel_raw", qos.RELIABLE)
        node.subscribe(State, "state", self._on_state, qos.RELIABLE)
        node.subscribe(Step, "step", self._on_step, qos.RELIABLE)
        node.every(0.25 if settings.lockstep else 0.05, self._tick)

    def stop(self) -> None:
        self._step = Step()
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
        elif self._action:
            state = self._states[-1]
            unsafe = state.blind and self._step.mode == Step.DRIVE
            self._command(stamp_of(state), Twist() if unsafe else self._action.command)

    def _on_step(self, step: Step) -> None:
        self._heard_at = time.monotonic()
        if step.mode == Step.IDLE:
            self.stop()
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
        elif fresh and not self.settings.lockstep:
            self._repeat()

    def _choose(self) -> None:
        """Act on the step's own state. In real time, a later one serves if that was lost."""
        step = self._step
        agent = self.slots.use(step.model_id)
        usable = [
            state
            for state in self._states
            if (state.model_id, state.placed_at) == (step.model_id, step.placed_at)
            and (
                stamp_of(state) == stamp_of(step)
                or (stamp_of(state) > stamp_of(step) and not self.settings.lockstep)
            )
        ]
        if not usable or (agent is None and (step.model_id or step.mode == Step.DRIVE)):
            return
        state, index = usable[0], None
        if self._episode != (step.episode, step.placed_at):
            self._episode, self._previous = (step.episode, step.placed_at), None
            self._explorer = build_explorer(self.params, step.episode)
        if step.mode == Step.EXPLORE:
            index = self._explorer.explore(state.scan, state.odom, can_exploit=agent is not None)
        if index is None:
            assert agent
            estimate = Estimate(np.array(state.values, np.float32), state.scan, state.trouble, state.blind)
            index = agent.decide([estimate], [step.goal], [self._previous])[0]
        self._previous = index
        command = twist(*command_of(action_commands((agent or self).params.task), index))
        self._action = Action(
            header=state.header,
            step=step.step,
            model_id=step.model_id,
            state_model_id=state.model_id,
            index=index,
            command=command,
        )
        self._send(self._action)

    def _send(self, action: Action) -> None:
        self._command(stamp_of(action), action.command)
        self._actions.publish(action)

    def _command(self, stamp: int, command: Twist) -> None:
        self._moving = True
        self._commands.publish(TwistStamped(header=header(stamp), twist=command))


def main() -> int:
    return run_node("policy", Policy)
