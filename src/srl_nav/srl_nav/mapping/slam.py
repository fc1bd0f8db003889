"""Builds a map while following a drive: scan matching against recent keyframes, and loop closure."""

import itertools
import math
from collections import defaultdict, deque
from collections.abc import Iterable

import numpy as np

from srl_nav.geometry.poses import between, compose
from srl_nav.mapping.map import Map
from srl_nav.mapping.odometry import UNCALIBRATED, calibrated, motion_covariance
from srl_nav.mapping.pose_graph import PoseGraph
from srl_nav.mapping.refinement import refined
from srl_nav.mapping.scan_matching import THROUGH, explain, match_scan, thinned
from srl_nav.mapping.submap import outline, overlap, submap
from srl_nav.mapping.surfaces import Surfaces
from srl_nav.sensing.observation import Observation
from srl_nav.sensing.rays import echoes

_KEY_DISTANCE, _KEY_TURN = 0.1, 0.2
_RECENT = 60  # keyframes that a scan is matched against
_SPOT, _ENOUGH = 0.5, 2  # m; keyframes there that face one way
_LOST = 0.3  # consecutive scans share more than this, even on new ground
_DOUBTFUL, _CROSSING = 0.7, 0.1
_ROUGH = np.diag([1 / 0.3**2, 1 / 0.3**2, 1 / 0.2**2])
_LOOP_EVERY, _LOOP_DISTANCE, _LOOP_NEIGHBOURS = 4, 2.5, 15  # keyframes, m, keyframes
_LOOP_WEIGHT = 0.1
_LOOP_GUESSES = np.array(list(itertools.product((0, -0.3, 0.3), (0, -0.3, 0.3), (0, -0.08, 0.08))))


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
        self._visits: dict[tuple[int, int, int], list[int]] = defaultdict(list)

    def start(self, pose: np.ndarray) -> None:
        """The next observation is from about this pose, whatever its odometry says."""
        self.pose, self._odom = pose, None
        self._recent.clear()
        if self.keyframes:
            self._recent.extend(np.argsort(-self._distances(pose), kind="stable").tolist())
            self._local = self._submap(self._recent)

    def add(self, observation: Observation) -> bool:
        """Whether the scan could be placed. If not, the pose follows odometry and the map stays as it is."""
        assert observation.rays is not None
        points, is_first = echoes(observation.rays), self._odom is None
        motion = np.zeros(3) if self._odom is None else between(self._odom, observation.odom)
        self.pose, self._odom = compose(self.pose, calibrated(motion, self._calibration)), observation.odom
        if len(points) < 4:
            return False
        information = prior = _ROUGH if is_first else np.linalg.inv(motion_covariance(motion))
        if observation.true_pose is not None:
            self.pose = observation.true_pose.astype(float)
        elif self._recent:
            pose, information = match_scan(self._local, points, self.pose, prior, 7)
            self.fit = overlap(self._local, points, pose)
            if not is_first and self._is_elsewhere(points, pose):
                return False
            self.pose = pose
        x, y, turn = between(self.graph.poses[self._recent[-1]], self.pose) if self._recent else np.zeros(3)
        if is_first or not self._recent or math.hypot(x, y) > _KEY_DISTANCE or abs(turn) > _KEY_TURN:
            x, y, yaw = self.pose
            visits = self._visits[round(x / _SPOT), round(y / _SPOT), round(yaw / (math.pi / 4)) % 8]
            if is_first or len(visits) < _ENOUGH or visits[0] > len(self.keyframes) - _RECENT:
                visits.append(len(self.keyframes))
                self._add_keyframe(observation, points, information + prior)
            elif visits[0] not in self._recent:  # so the map grows with the place, not with the drive
                self._recent.append(visits[0])
                self._local = self._submap(self._recent)
        return True

    def finish(self) -> Map:
        if self.graph.edges:
            self.graph.optimise()
        poses, edges = np.reshape(self.graph.poses, (-1, 3)), np.reshape(self.graph.edges, (-1, 14))
        scans = [keyframe.rays for keyframe in self.keyframes if keyframe.rays is not None]
        if len(edges) and self.keyframes[0].true_pose is None:
            poses = refined(poses, scans, edges[:, :2])
        return Map(self._lidar, poses, scans, edges, self._calibration)

    def _is_elsewhere(self, points: np.ndarray, pose: np.ndarray) -> bool:
        """New ground lowers the fit too, but sends no beams through the walls just seen."""
        if not _LOST <= self.fit < _DOUBTFUL:
            return self.fit < _LOST
        return bool(np.mean(explain(self._local, thinned(points), pose, self._lidar) >= THROUGH) > _CROSSING)

    def _add_keyframe(self, observation: Observation, points: np.ndarray, information: np.ndarray) -> None:
        graph, key = self.graph, self.graph.add_pose(self.pose)
        if self._recent:
            graph.add_edge(
                self._recent[-1], key, between(graph.poses[self._recent[-1]], self.pose), information
            )
        self.keyframes.append(observation)
        self._outlines.append(outline(points))
        self._recent.append(key)
        if key % _LOOP_EVERY == 0 and observation.true_pose is None:
            self._close_loop(key, points)
        self._local = self._submap(self._recent)

    def _close_loop(self, key: int, points: np.ndarray) -> None:
        graph, distances = self.graph, self._distances(self.pose)
        distances[self._recent] = np.inf
        old = int(distances.argmin())
        if distances[old] > _LOOP_DISTANCE:
            return
        around = range(max(0, old - _LOOP_NEIGHBOURS), min(key, old + _LOOP_NEIGHBOURS))
        target = self._submap(each for each in around if np.isfinite(distances[each]))
        for number, offset in enumerate(_LOOP_GUESSES):
            pose, information = match_scan(target, points, self.pose + offset, _ROUGH, 9)
            # A larger correction is likelier to be a look-alike, so it needs a better fit.
            if overlap(target, points, pose) > (0.8 if number else 0.6):
                graph.add_edge(
                    old, key, between(graph.poses[old], pose), _LOOP_WEIGHT * information, robust=True
                )
                if np.abs(between(self.pose, pose) * (1, 1, 4)).max() > 0.03:
                    graph.optimise()
                    self.pose, self.corrections = graph.poses[key], self.corrections + 1
                return

    def _distances(self, pose: np.ndarray) -> np.ndarray:
        return np.linalg.norm(np.array(self.graph.poses)[:, :2] - pose[:2], axis=1)

    def _submap(self, keys: Iterable[int]) -> Surfaces:
        keys = list(keys)
        return submap([self.graph.poses[key] for key in keys], [self._outlines[key] for key in keys])
