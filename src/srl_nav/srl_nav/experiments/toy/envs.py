"""The three tasks as Gymnasium environments. The slides leave the geometry open; docs/studies.md has ours."""

import itertools
import math
from typing import Any, Literal

import gymnasium
import numpy as np
from gymnasium import spaces

from srl_nav.errors import InputError
from srl_nav.experiments.toy import views

EPISODE_STEPS = 50
_GOAL_RADIUS = 15.0
_NOISE = 0.1  # sigma of a speed, as a share of it
_SPEEDS = (-6, -3, 0, 3, 6)
_SHARP_BEND, _SAFE_SPEED = (0.35, 0.65), 0.05


class ToyEnv(gymnasium.Env[np.ndarray, int]):
    """Observations are 10x10 RGB. `info` holds the true quantities, by name."""

    commands: list[Any]

    def __init__(self) -> None:
        self.observation_space = spaces.Box(0, 255, (views.PIXELS, views.PIXELS, 3), np.uint8)
        self.action_space: spaces.Space = spaces.Discrete(len(self.commands))

    def reset(self, *, seed: int | None = None, options: dict | None = None) -> tuple[np.ndarray, dict]:
        super().reset(seed=seed)
        self._steps = 0
        self._place()
        return self._view(), self._truth()

    def step(self, action: int) -> tuple[np.ndarray, float, bool, bool, dict]:
        self._steps += 1
        reward = self._move(self.commands[action])
        return self._view(), reward, False, self._steps >= EPISODE_STEPS, self._truth()

    def _place(self) -> None:
        raise NotImplementedError

    def _move(self, command: Any) -> float:
        raise NotImplementedError

    def _view(self) -> np.ndarray:
        raise NotImplementedError

    def _truth(self) -> dict[str, np.ndarray]:
        raise NotImplementedError


class SimpleNavigation(ToyEnv):
    """A robot that slides in x and y, seen from above or through its own camera."""

    commands = list(itertools.product(_SPEEDS, _SPEEDS))  # noqa: RUF012

    def __init__(self, view: Literal["top", "egocentric"] = "top") -> None:
        super().__init__()
        if view not in ("top", "egocentric"):
            raise InputError(f"view: expected top or egocentric, not {view!r}")
        self._from_above, self._heading = view == "top", math.pi / 2

    def _place(self) -> None:
        self._position = self.np_random.uniform(views.ROBOT_RADIUS, views.ROOM - views.ROBOT_RADIUS, 2)

    def _move(self, command: Any) -> float:
        return self._slide(self.np_random.normal(1.0, _NOISE, 2) * command)

    def _slide(self, change: np.ndarray) -> float:
        wanted = self._position + change
        self._position = np.clip(wanted, views.ROBOT_RADIUS, views.ROOM - views.ROBOT_RADIUS)
        if (wanted != self._position).any():
            return -1.0
        return 10.0 if math.dist(wanted, (views.ROOM, views.ROOM)) < _GOAL_RADIUS else 0.0

    def _view(self) -> np.ndarray:
        if self._from_above:
            return views.room_from_above(self._position)
        return views.room_from_inside(self._position, self._heading)

    def _truth(self) -> dict[str, np.ndarray]:
        return {"x": self._position[:1].copy(), "y": self._position[1:].copy()}


class ExtendedNavigation(SimpleNavigation):
    """The robot turns, and drives along its heading."""

    commands = list(itertools.product(_SPEEDS, (-30, -15, 0, 15, 30)))  # noqa: RUF012

    def __init__(self) -> None:
        super().__init__("egocentric")

    def _place(self) -> None:
        super()._place()
        self._heading = self.np_random.uniform(-math.pi, math.pi)

    def _move(self, command: Any) -> float:
        speed, degrees = self.np_random.normal(1.0, _NOISE, 2) * command
        self._heading += math.radians(degrees)
        return self._slide(speed * _direction(self._heading))

    def _truth(self) -> dict[str, np.ndarray]:
        return super()._truth() | {"heading": _direction(self._heading)}


class SlotCars(ToyEnv):
    """The red car is driven. The green one moves at random, and has no bearing on the reward."""

    commands = [speed / 100 for speed in range(1, 11)]  # noqa: RUF012

    def _place(self) -> None:
        self._laps = self.np_random.random(2)

    def _move(self, command: Any) -> float:
        flies_off = command > _SAFE_SPEED and _SHARP_BEND[0] <= self._laps[0] % 1 < _SHARP_BEND[1]
        speeds = np.array([0.0 if flies_off else command, self.np_random.choice(self.commands)])
        self._laps = self._laps + speeds * self.np_random.normal(1.0, _NOISE, 2)
        return -10.0 if flies_off else command

    def _view(self) -> np.ndarray:
        return views.slot_track(self._laps)

    def _truth(self) -> dict[str, np.ndarray]:
        return {
            "driven_car": _direction(math.tau * self._laps[0]),
            "other_car": _direction(math.tau * self._laps[1]),
        }


def _direction(angle: float) -> np.ndarray:
    return np.array([math.cos(angle), math.sin(angle)])
