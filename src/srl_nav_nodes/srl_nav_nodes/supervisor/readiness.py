"""Whether the robot may be moved, by what the other nodes and the robot have been heard to say."""

from collections.abc import Callable
from enum import Enum
from typing import NamedTuple

from srl_nav_interfaces.msg import Heartbeat

from srl_nav_nodes.bringup.manager import ORDER
from srl_nav_nodes.common.peers import Peers

_MANAGER_SILENCE = 0.3  # s
_BREAK = 2.0  # s without the robot after which it must be asked anew to move


class Hindrance(Enum):
    HELD = "{}"
    RIVAL = "a second {} is running; stop the other workstation or simulation"
    SILENCE = f"the robot or a node has not answered for {_BREAK:.0f} s"
    NODE_AWAY = "{} is not running"
    MANAGER_DEAD = "manager has sent no heartbeat; the robot is stopped"
    UNLINKED = "commands do not reach the guard yet"


class Cause(NamedTuple):
    hindrance: Hindrance
    detail: str = ""

    def __str__(self) -> str:
        return self.hindrance.value.format(self.detail)


class Readiness:
    def __init__(self, lockstep: bool, clock: Callable[[], float]) -> None:
        self.peers, self._lockstep, self._clock = Peers(clock), lockstep, clock
        self.is_linked = lockstep  # discovery can take seconds, above all with keys
        self.sensed_at = self._echo_at = -float("inf")

    def hear(self, beat: Heartbeat) -> bool:
        """Whether it shows that its node was restarted."""
        is_new, known = self.peers[beat.node].instance != beat.instance, self.peers.was_heard(beat.node)
        self.peers.hear(beat)
        if beat.node in ("guard", "policy") and (is_new or not self.peers.is_active(beat.node)):
            self.is_linked = self._lockstep
        return is_new and known

    def hear_sensors(self) -> None:
        self.sensed_at = self._clock()

    def hear_echo(self) -> None:
        """Of a command, from the guard."""
        self._echo_at, self.is_linked = self._clock(), True

    def expect_no_echo(self) -> None:
        self._echo_at = self._clock()

    def pause(self) -> Cause | None:
        """Once there has been a manager, nothing moves without one. Nor may our steps reach another graph."""
        peers = self.peers
        if peers.rival:
            return Cause(Hindrance.RIVAL, peers.rival)
        if peers.was_heard("manager") and peers.silence("manager") > _MANAGER_SILENCE:
            return Cause(
                Hindrance.NODE_AWAY if peers.is_alive("manager") else Hindrance.MANAGER_DEAD, "manager"
            )
        return None

    def interruption(self) -> Cause | None:
        """What ends a drive, so that the robot does not set off by itself when that lets go."""
        return self._hindrance(min(self._echo_at, self.sensed_at))

    def refusal(self) -> Cause | None:
        """Why it cannot set off now. A drive begun while a node is away would end at its return."""
        peers = self.peers
        away = [
            name
            for name in ORDER
            if name != "learner" and peers.was_heard(name) and not peers.is_active(name)
        ]
        away += ["manager"] * bool(self.pause())
        if cause := self._hindrance(self.sensed_at):
            return cause
        if away:
            return Cause(Hindrance.NODE_AWAY, away[0])
        return None if self.is_linked else Cause(Hindrance.UNLINKED)

    def _hindrance(self, last_heard: float) -> Cause | None:
        if self.peers["guard"].held:
            return Cause(Hindrance.HELD, self.peers["guard"].fault or "a joystick has the robot")
        if self.peers.rival:
            return Cause(Hindrance.RIVAL, self.peers.rival)
        is_silent = not self._lockstep and self._clock() - last_heard > _BREAK
        return Cause(Hindrance.SILENCE) if is_silent else None
