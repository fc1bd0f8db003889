"""Builds a map while following a drive: scan matching against recent keyframes, and loop closure."""

import math
from collections import defaultdict, deque

import numpy as np

from srl_nav.geometry.poses import are_near, between, compose, from_frame, to_frame
from srl_nav.mapping.loop_closure import LoopCloser
from srl_nav.mapping.map import Map
from srl_nav.mapping.odometry import UNCALIBRATED, calibrated, motion_covariance
from srl_nav.mapping.passers_by import without_passers_by
from srl_nav.mapping.pose_graph import PoseGraph
from srl_nav.mapping.refinement import refined
from srl_nav.mapping.scan_matching import inverse, match_scan, thinned
from srl_nav.mapping.submap import Submap, outline, overlap
from srl_nav.sensing.observation import Observation
from srl_nav.sensing.rays import echoes, misfit

_KEY_DISTANCE, _KEY_TURN = 0.1, 0.2
_RECENT = 60  # keyframes that a scan is matched against
_SPOT, _ENOUGH = 0.5, 2  # m; keyframes there that face one way
_DOUBTFUL, _CHANGED = 0.6, 0.5  # shares of a scan: on the submap, and unlike the last scan
_CONFIRMING = 0.8
_ROUGH = np.diag([1 / 0.3**2, 1 / 0.3**2, 1 / 0.2**2])
_REBUILD_EVERY, _SPARE = 20, 2.0  # keyframes, m
_SLIPS = (0.0, -0.15, 0.15, -0.3, 0.3)  # rad by which the wheels may be wrong, beyond their usual error


class Slam:
    def __init__(self, lidar: tuple[float, float], calibration: np.ndarray = UNCALIBRATED) -> None:
        self._lidar, self._calibration = lidar, calibration
        self.graph = PoseGraph()
        self.keyframes: list[Observation] = []
        self.corrections = 0  # how often old keyframes have moved
        self.pose, self.fit = np.zeros(3), 1.0
        self._outlines: list[np.ndarray] = []
        self._recent: deque[int] = deque(maxlen=_RECENT)
        self._odom: np.ndarray | None = None
        self._loops, self._added = LoopCloser(self.graph, self._outlines, lidar), 0
        self._echoes = np.zeros((0, 2))  # of the last scan that was placed, on the map
        self._visits: dict[tuple[int, int, int], list[int]] = defaultdict(list)

    def start(self, pose: np.ndarray) -> None:
        """The next observation is from about this pose, whatever its odometry says."""
        self.pose, self._odom = pose, None
        self._recent.clear()
        if self.keyframes:
            distances = np.linalg.norm(self.graph.poses[:, :2] - pose[:2], axis=1)
            self._recent.extend(np.argsort(-distances, kind="stable").tolist())
            self._rebuild()

    def add(self, observation: Observation) -> bool:
        """Whether the scan could be placed. If not, the pose follows odometry and the map stays as it is."""
        assert observation.rays is not None
        points, is_first = echoes(observation.rays), self._odom is None
        motion = np.zeros(3) if self._odom is None else between(self._odom, observation.odom)
        before, self._odom = self.pose, observation.odom
        self.pose = compose(before, calibrated(motion, self._calibration))
        if len(points) < 4:
            return False
        information = prior = _ROUGH if is_first else inverse(motion_covariance(motion))
        if observation.true_pose is not None:
            self.pose = observation.true_pose.astype(float)
        elif self._recent:
            pose, information, prior = self._match(points, before, prior)
            if not is_first and self._is_elsewhere(points, pose):
                return False
            self.pose = pose
        self._echoes = from_frame(self.pose, points)
        x, y, turn = between(self.graph.poses[self._recent[-1]], self.pose) if self._recent else np.zeros(3)
        if is_first or not self._recent or math.hypot(x, y) > _KEY_DISTANCE or abs(turn) > _KEY_TURN:
            x, y, yaw = self.pose
            visits = self._visits[round(x / _SPOT), round(y / _SPOT), round(yaw / (math.pi / 4)) % 8]
            if is_first or len(visits) < _ENOUGH or visits[0] > len(self.keyframes) - _RECENT:
                visits.append(len(self.keyframes))
                self._add_keyframe(observation, points, information + prior)
            elif visits[0] not in self._recent:  # so the map grows with the place, not with the drive
                self._extend(visits[0])
        return True

    def anchor(self) -> tuple[int, np.ndarray]:
        """A keyframe, and the present pose as seen from it. That holds when loops close later."""
        return self._recent[-1], between(self.graph.poses[self._recent[-1]], self.pose)

    def confirmed(self, observation: Observation, guess: np.ndarray) -> np.ndarray | None:
        """The pose close to a guess at which nearly all of a scan lies on the map, if there is one."""
        assert observation.rays is not None
        self.start(guess)
        points = echoes(observation.rays)
        pose = match_scan(self._local.surfaces, points, guess, _ROUGH, 9)[0]
        return (
            pose
            if overlap(self._local.surfaces, points, pose) > _CONFIRMING and are_near(guess, pose)
            else None
        )

    def finish(self) -> Map:
        if self.graph.edges:
            self.graph.optimise()
        poses, edges = self.graph.poses.copy(), np.reshape(self.graph.edges, (-1, 14))
        scans = [keyframe.rays for keyframe in self.keyframes if keyframe.rays is not None]
        if len(edges) and self.keyframes[0].true_pose is None:
            scans = without_passers_by(poses, scans, self._lidar)
            poses = refined(poses, scans, edges[:, :2])
        return Map(self._lidar, poses, scans, edges, self._calibration)

    def _match(
        self, points: np.ndarray, before: np.ndarray, prior: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The pose, its information, and the prior that served: a loose one if the wheels have slipped."""
        surfaces, usual, points = self._local.surfaces, self.fit, thinned(points, 0.04)
        pose, information = match_scan(surfaces, points, self.pose, prior, 7)
        self.fit = overlap(surfaces, points, pose)
        if self.fit < min(usual - 0.15, 0.7):
            needed = self.fit + 0.15
            for guess in (before, *(compose(self.pose, (0.0, 0.0, turn)) for turn in _SLIPS)):
                other = match_scan(surfaces, points, guess, _ROUGH, 9)
                fit, moved = overlap(surfaces, points, other[0]), math.dist(before[:2], other[0][:2])
                if fit > max(needed, usual - 0.15) and moved < math.dist(before[:2], self.pose[:2]) + 0.1:
                    (pose, information), prior, self.fit, needed = other, _ROUGH, fit, fit
        return pose, information, prior

    def _is_elsewhere(self, points: np.ndarray, pose: np.ndarray) -> bool:
        """New ground, or a door that opens, lowers the fit too. But most of the last scan still holds."""
        return self.fit < _DOUBTFUL and misfit(to_frame(pose, self._echoes), points) > _CHANGED

    def _add_keyframe(self, observation: Observation, points: np.ndarray, information: np.ndarray) -> None:
        graph, key = self.graph, self.graph.add_pose(self.pose)
        previous = self._recent[-1] if self._recent else None
        if previous is not None:
            graph.add_edge(previous, key, between(graph.poses[previous], self.pose), information)
        self.keyframes.append(observation)
        self._outlines.append(outline(points))
        if observation.true_pose is None and self._loops.add(previous, points, self._recent):
            self._echoes = from_frame(graph.poses[key], points)
            self.pose, self.corrections, self._added = (
                graph.poses[key].copy(),
                self.corrections + 1,
                _REBUILD_EVERY,
            )
        self._extend(key)

    def _extend(self, key: int) -> None:
        self._recent.append(key)
        self._added += 1
        is_due = len(self._recent) == 1 or self._added >= _REBUILD_EVERY
        if is_due or not self._local.add(self.graph.poses[key], self._outlines[key]):
            self._rebuild()

    def _rebuild(self) -> None:
        keys = list(self._recent)
        self._local, self._added = (
            Submap(self.graph.poses[keys], [self._outlines[key] for key in keys], _SPARE),
            0,
        )
