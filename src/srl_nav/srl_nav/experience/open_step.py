"""Gathers the messages of one step, which may come late, twice or not at all."""

from dataclasses import dataclass, field

from srl_nav.sensing.synchroniser import SECOND
from srl_nav.task.actions import NO_ACTION
from srl_nav.task.decision import Decision, Status

Command = tuple[float, float]
_LENGTH_TOLERANCE = 0.35  # share of the step interval


@dataclass
class OpenStep:
    """Everything is matched by step number and stamp, never by order of arrival."""

    number: int
    stamp: int
    action: int = NO_ACTION
    status: Status = Status.DRIVING
    reason: str = ""
    _command: Command | None = None
    _executed: dict[int, Command] = field(default_factory=dict)

    def note_action(self, number: int, stamp: int, decision: Decision) -> None:
        """`stamp` is that of the observation which the action was chosen on."""
        if (number, stamp) == (self.number, self.stamp) and self._command is None:
            self._command, self.status, self.reason, self.action = decision

    def note_executed(self, stamp: int, command: Command) -> None:
        # At a step's first stamp, the old command may be repeated once before the new one replaces it.
        if stamp >= self.stamp:
            self._executed[stamp] = command

    @property
    def is_answered(self) -> bool:
        """Whether both the policy and the guard have been heard."""
        return self._command is not None and self.stamp in self._executed

    def executed_before(self, end: int) -> list[Command]:
        return [command for stamp, command in sorted(self._executed.items()) if stamp < end]

    def is_exact(self, end: int, interval: float | None) -> bool:
        """Whether the action alone was executed, for about `interval` if one is given."""
        if not self.is_answered or self.action == NO_ACTION:
            return False
        on_time = interval is None or abs((end - self.stamp) / SECOND / interval - 1) <= _LENGTH_TOLERANCE
        return on_time and all(command == self._command for command in self.executed_before(end))
