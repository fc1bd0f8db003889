"""What a driver answers to each observation."""

from enum import Enum
from typing import NamedTuple

import numpy as np

from srl_nav.safety.guard import Command
from srl_nav.task.actions import NO_ACTION, command_of


class Status(str, Enum):
    IDLE = "idle"
    LOCALIZING = "localizing"
    DRIVING = "driving"
    WAITING = "waiting"
    ARRIVED = "arrived"
    GAVE_UP = "gave_up"
    MAPPED = "mapped"  # exploring alone ends so

    def __str__(self) -> str:
        return self.value

    @property
    def is_final(self) -> bool:
        return self in (Status.ARRIVED, Status.GAVE_UP, Status.MAPPED)


class Decision(NamedTuple):
    command: Command
    status: Status = Status.DRIVING
    reason: str = ""
    action: int = NO_ACTION  # its number, where the command is one of the recipe's actions

    @classmethod
    def of_action(cls, commands: np.ndarray, action: int) -> "Decision":
        speed, turn_rate = command_of(commands, action).tolist()
        return cls((speed, turn_rate), action=action)
