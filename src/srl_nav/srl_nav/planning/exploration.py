"""Explores a room in one unbroken drive, heading for the places that it has seen least."""

import numpy as np
from scipy import ndimage

from srl_nav.geometry.poses import arc, from_frame, to_frame
from srl_nav.mapping.map import Room
from srl_nav.mapping.occupancy import OccupancyGrid
from srl_nav.mapping.odometry import MatchedOdometry
from srl_nav.params.schema import Params
from srl_nav.planning.planner import Planner
from srl_nav.sensing.scan import is_blind, scan_points
from srl_nav.task.actions import NO_ACTION, action_commands

_MARGIN = 0.06  # m kept beyond the robot's radius
_LOOK_AROUND = 12  # steps of slow turning, so that what lies between the first scan's beams is seen
_RECENT_SCANS = 6
_SURVEY_EVERY = 60  # steps after which the room is worked out anew
_WHIM = 0.15  # the chance of any safe action, which varies the views


class CoverageExplorer:
    """It needs the scan and odometry alone, and never takes a step that closes in on what it has seen."""

    def __init__(self, params: Params, rng: np.random.Generator) -> None:
        self._robot, self._rng = params.robot, rng
        self._keep = params.robot.radius + _MARGIN
        self._commands = action_commands(params.task)
        moves = (
            self._commands[:, None].astype(float) * params.task.step_interval * np.linspace(0, 1, 5)[1:, None]
        )
        self._paths = arc(moves[..., 0], moves[..., 1])  # action, point along it, pose
        self._survey = OccupancyGrid(params.robot.lidar_x)
        self._odometry: MatchedOdometry | None = None
        self._recent: list[np.ndarray] = []
        self._visited: list[np.ndarray] = []
        self._surveyed_at = -_SURVEY_EVERY
        self._target, self._steps_left = np.zeros(2), 0
        self._turning = 0

    def explore(self, scan: np.ndarray, odom: np.ndarray, can_exploit: bool) -> int:
        self._odometry = self._odometry or MatchedOdometry(np.zeros(3), odom)
        pose = self._odometry.advance(odom, scan, self._survey)
        if is_blind(scan):
            return NO_ACTION
        self._survey.add(pose, scan)
        hits = scan_points(scan, self._robot.lidar_x)[scan < 1.5]
        self._recent = [*self._recent[1 - _RECENT_SCANS :], from_frame(pose, hits)]
        self._visited.append(pose[:2])
        if len(self._visited) <= _LOOK_AROUND:
            speeds, turn_rates = self._commands.T
            return int(np.argmin(np.where((speeds == 0) & (turn_rates > 0), turn_rates, np.inf)))
        self._steps_left -= 1
        if self._steps_left <= 0 or np.linalg.norm(self._target - pose[:2]) < 0.15:
            self._choose_target(pose)
        return self._steer(pose, self._safe_actions(pose))

    def _choose_target(self, pose: np.ndarray) -> None:
        age = len(self._visited) - self._surveyed_at
        if age >= min(_SURVEY_EVERY, len(self._visited) / 4) + len(self._visited) / 20:
            self._room = Room(self._survey, self._robot.radius)
            self._finder = Planner(self._room, self._keep)
            self._surveyed_at = len(self._visited)
        room = self._room
        regions, _ = ndimage.label(room.floor & (room.clearance > self._keep), np.ones((3, 3)))
        near = np.linalg.norm(self._finder.centres - pose[:2], axis=1).reshape(regions.shape)
        region = regions.flat[np.where(regions > 0, near, np.inf).argmin()]
        options = np.flatnonzero((regions == region) & (regions > 0) & (near > 0.4))
        self._target, self._steps_left = pose[:2], _SURVEY_EVERY // 4
        if len(options):
            visits = np.zeros(room.grid.shape)
            np.add.at(visits, room.grid.index(np.array(self._visited)), 1)
            options = self._rng.choice(options, 12)
            familiarity = ndimage.uniform_filter(visits, 7).flat[options] * 49 + 1
            choice = options[np.argmin(familiarity * (2 + near.flat[options]))]
            self._target, self._steps_left = self._finder.centres[choice], int(20 + 15 * near.flat[choice])
        self._routes = self._finder.to(self._target[None])

    def _safe_actions(self, pose: np.ndarray) -> np.ndarray:
        points = np.concatenate([*self._recent, self._room.points])
        points = to_frame(pose, points[np.abs(points - pose[:2]).max(axis=1) < self._keep + 0.3])
        now = np.linalg.norm(points, axis=1)
        along = np.linalg.norm(self._paths[:, :, None, :2] - points, axis=-1)
        return (along >= np.minimum(self._keep, now - 1e-9)).all(axis=(1, 2))

    def _steer(self, pose: np.ndarray, safe: np.ndarray) -> int:
        if self._rng.random() < _WHIM:
            return int(self._rng.choice(np.flatnonzero(safe)))
        waypoint = self._finder.waypoints(self._routes, np.zeros(1, int), pose[None])[0, 0]
        ahead = to_frame(self._paths[:, -1], to_frame(pose, waypoint))
        left_to_do = np.linalg.norm(ahead, axis=1) + 0.15 * np.abs(np.arctan2(ahead[:, 1], ahead[:, 0]))
        speeds, turn_rates = self._commands.T
        allowed = safe & ~((speeds == 0) & (turn_rates * self._turning < 0))  # turning back would loop
        action = int(np.argmin(np.where(allowed, left_to_do, np.inf)))
        self._turning = int(np.sign(turn_rates[action])) if speeds[action] == 0 else 0
        return action
