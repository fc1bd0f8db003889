"""The classical controller: pure pursuit within a dynamic window, slower near whatever moves."""

import math

import numpy as np

from srl_nav.geometry.poses import compose
from srl_nav.mapping.recent_scans import Surroundings
from srl_nav.params.schema import Params
from srl_nav.planning.path import Guidance, Path, guidance_along, seen_from
from srl_nav.policy.window import ACTIONS, STAND, Build, lead, steer, window
from srl_nav.safety.guard import STOP, Command

_PREFERENCE = ACTIONS[:, 0] - 0.8 * np.abs(ACTIONS[:, 1]) - 2 * (np.abs(ACTIONS[:, 1]) > 0.5)


class Follower:
    """`period` is the time for which a command will hold."""

    # Beyond the radius, it stands for a mover this near and slows for one this near, m. Tuned among people.
    stops_within, slows_within = 0.12, 0.4
    wary_for = 0.3  # s

    def __init__(self, params: Params) -> None:
        self.build = Build.of(params)
        self.radius, self.last = self.build.radius, STOP
        self._share, self._wary_for = 1.0, 0.0

    def expected(self, pose: np.ndarray) -> np.ndarray:
        """Where the robot will be when the next command takes effect."""
        return compose(pose, lead(self.build, self.last))

    def follow(self, path: Path, pose: np.ndarray, around: Surroundings, period: float) -> Command:
        motion = lead(self.build, self.last)
        obstacles = seen_from(motion, np.concatenate([around.still, around.moving]))
        guidance = guidance_along(path.points, pose, motion, obstacles[: len(around.still)], self.radius)
        commands, allowed = window(self.build, self.last, guidance.near, obstacles, period)
        speed, turn_rate = commands[self.choose(guidance, around, allowed, period)].tolist()
        self.last = speed, turn_rate
        return self.last

    def choose(self, guidance: Guidance, around: Surroundings, allowed: np.ndarray, period: float) -> int:
        """One of the window's actions."""
        most, bearing = (
            self._share_among(around.moving, period),
            math.atan2(guidance.near[1], guidance.near[0]),
        )
        if abs(bearing) > (0.3 if guidance.room < 0.06 or period > 0.45 else 0.9):
            return STAND
        return int(np.argmax(np.where(allowed & (ACTIONS[:, 0] <= most), _PREFERENCE, -np.inf)))

    def turn(self, angle: float, period: float) -> Command:
        """On the spot; by 0, it comes to a stand."""
        self.last = steer(self.build, self.last, float(angle), 0.0, 0.0, period)
        return self.last

    def _share_among(self, moving: np.ndarray, period: float) -> float:
        """Of the top speed. It stays wary for a moment, since a planted foot does not move."""
        ahead = moving[moving[:, 0] > -0.1]
        gap = (
            np.hypot(*ahead.T).min(initial=np.inf)
            - self.radius
            - self.build.wheel_speed * max(period - 0.2, 0)
        )
        share = 0.0 if gap < self.stops_within else 0.55 if gap < self.slows_within else 1.0
        self._wary_for -= period
        if share <= self._share or self._wary_for <= 0:
            self._share, self._wary_for = share, self.wary_for
        return self._share
