"""The discrete actions, and when one is over."""

import numpy as np

from srl_nav.params.schema import TaskParams

NO_ACTION = -1  # stand still
SETPOINT_TICK = 0.1  # s between looks at the speed
_SPEED_TOLERANCE = 0.02
_TURN_RATE_TOLERANCE = 0.02


def action_commands(task: TaskParams) -> np.ndarray:
    """One row of (v, w) for each action."""
    return np.array([task.speeds, task.turn_rates], np.float32).T.copy()


def near_setpoint(velocity: tuple[float, float], command: tuple[float, float]) -> bool:
    """Whether a setpoint action is over."""
    speed_error, turn_rate_error = velocity[0] - command[0], velocity[1] - command[1]
    return abs(speed_error) <= _SPEED_TOLERANCE and abs(turn_rate_error) <= _TURN_RATE_TOLERANCE


def command_of(commands: np.ndarray, action: int) -> np.ndarray:
    return np.zeros(2, np.float32) if action == NO_ACTION else commands[action].copy()


def turn_on_the_spot(commands: np.ndarray, side: int) -> int:
    """The fastest such action to the left (1) or the right (-1)."""
    return int(np.argmax(np.where(commands[:, 0] == 0, side * commands[:, 1], -np.inf)))
