"""Links a new keyframe to an old one that shows the same place, however far the drive has drifted since."""

import math
from collections.abc import Collection

import numpy as np

from srl_nav.geometry.poses import between, compose, from_frame
from srl_nav.mapping.pose_graph import PoseGraph
from srl_nav.mapping.scan_matching import THROUGH, explain, match_scan, thinned
from srl_nav.mapping.submap import Submap, overlap
from srl_nav.mapping.wide_search import best_pose
from srl_nav.sensing.scan import BEAM_DIRECTIONS

_EVERY, _NEIGHBOURS, _VIEWS = 5, 24, 26  # keyframes
_NEAR, _AROUND = 2.5, 5.0  # m to the old keyframe, and of the drive on each side of it
_TURN_AS_DISTANCE = 0.3  # m of driving that drift as much as turning one radian
_DRIFT, _MOST_DRIFT = np.array([0.07, 0.009]), np.array([6.0, 0.6])  # m and rad, for each metre and in all
_WITHIN_REACH = np.array([0.3, 0.08])  # of a plain scan match
_ROUGH = np.diag([1 / 0.3**2, 1 / 0.3**2, 1 / 0.2**2])
_CROSSING = 0.1
_WEIGHT = 0.1
_WORTH_OPTIMISING, _SURPRISING = 0.03, 0.2  # m


class LoopCloser:
    """A closure is refused if the drive cannot have drifted so far, if another fits about as well, if beams
    cross the old walls, or if it strains the graph. One that ends a long loop waits for a second that agrees.
    """

    def __init__(self, graph: PoseGraph, outlines: list[np.ndarray], lidar: tuple[float, float]) -> None:
        self._graph, self._outlines, self._lidar = graph, outlines, lidar
        self._driven = np.zeros(0)  # up to each keyframe
        self._apart = np.zeros(0)  # the way through the graph from the newest keyframe to each
        self._views: list[np.ndarray] = []  # the echoes of the last few
        self._proposed: tuple[int, np.ndarray] | None = None  # a keyframe, and where it would belong

    def add(self, previous: int | None, echoes: np.ndarray, recent: Collection[int]) -> bool:
        """Take the graph's newest keyframe. Returns whether the graph's poses have moved."""
        poses = self._graph.poses
        key = len(poses) - 1
        x, y, turn = between(poses[previous], poses[key]) if previous is not None else np.zeros(3)
        step = math.hypot(x, y) + _TURN_AS_DISTANCE * abs(turn)
        self._driven = np.append(self._driven, self._driven[-1] + step if key else 0.0)
        self._apart = np.append(self._apart + step, 0.0)
        if previous is not None and previous != key - 1:
            self._join(previous, step)
        self._views = (
            [*self._views[1 - _VIEWS :], thinned(echoes)] if previous == key - 1 else [thinned(echoes)]
        )
        waits = self._proposed is not None and key - self._proposed[0] < _EVERY
        if key % (2 if waits else _EVERY) or (old := self._candidate(recent)) is None:
            return False
        first, last = np.searchsorted(self._driven, self._driven[old] + np.array([-_AROUND, _AROUND]))
        around = [each for each in range(first, min(last, key)) if each not in recent]
        around = around[:: 1 + len(around) // _NEIGHBOURS]
        drift = np.minimum(_DRIFT * self._apart[old], _MOST_DRIFT)
        if (found := self._match(around, drift)) is None:
            return False
        (pose, information, fit), graph = found, self._graph
        error, motion = (np.abs(between(poses[key], pose)) * (1, 1, 4)).max(), between(poses[old], pose)
        if max(drift[0] / 3, error) > _WITHIN_REACH[0] and not self._is_confirmed(key, pose):
            return False
        gap, self._proposed = math.dist(poses[old, :2], pose[:2]), None
        if error > _SURPRISING:
            # The better the scans fit, the more the closure may bend the drive.
            if graph.try_edge(old, key, motion, information, min(25 * math.exp(10 * (fit - 0.45)), 300)):
                self._join(old, gap)
            return True
        graph.add_edge(old, key, motion, _WEIGHT * information, robust=True)
        self._join(old, gap)
        # Optimising takes longer as the graph grows, so it then waits for a larger error.
        if error < _WORTH_OPTIMISING * (1 + key / 300):
            return False
        graph.optimise()
        return True

    def _join(self, old: int, gap: float) -> None:
        self._apart = np.minimum(self._apart, gap + np.abs(self._driven - self._driven[old]))

    def _candidate(self, recent: Collection[int]) -> int | None:
        """The nearest keyframe that the graph does not already tie closely to the newest."""
        poses = self._graph.poses
        distances = np.hypot(*(poses[:, :2] - poses[-1, :2]).T)
        eligible = distances < _NEAR + np.minimum(_DRIFT[0] * self._apart, _MOST_DRIFT[0])
        eligible &= self._apart > 1.5 * distances + 1.0
        eligible[list(recent)] = False
        return int(np.where(eligible, distances, np.inf).argmin()) if eligible.any() else None

    def _match(self, around: list[int], drift: np.ndarray) -> tuple[np.ndarray, np.ndarray, float] | None:
        submap = Submap(self._graph.poses[around], [self._outlines[each] for each in around])
        target, poses = submap.surfaces, self._graph.poses[-len(self._views) :]
        views = list(zip(between(poses[-1], poses), self._views, strict=True))[::-5]
        points = np.concatenate([from_frame(pose, echoes) for pose, echoes in views])
        guess, needed = poses[-1], 0.6
        if (drift > _WITHIN_REACH).any():
            guess, needed = best_pose(target, submap.beams[::7], points, guess, *drift), 0.25
            if guess is None:
                return None
        pose, information = match_scan(target, points, guess, _ROUGH, 8)
        kinds = [
            explain(target, echoes, compose(pose, seen_from), self._lidar) for seen_from, echoes in views
        ]
        if (fit := overlap(target, points, pose)) < needed or np.mean(
            np.concatenate(kinds) > THROUGH
        ) > _CROSSING:
            return None
        return pose, information / len(views), fit

    def _is_confirmed(self, key: int, pose: np.ndarray) -> bool:
        earlier, self._proposed, poses = self._proposed, (key, pose), self._graph.poses
        if earlier is None or key - earlier[0] > 6 * _EVERY:
            return False
        expected = compose(earlier[1], between(poses[earlier[0]], poses[key]))
        return bool((np.abs(between(expected, pose)) < (0.25, 0.25, 0.08)).all())


def warm_up_loop_closure(lidar: tuple[float, float]) -> None:
    """Compiling at the first loop would hold a driving robot up for seconds."""
    points = BEAM_DIRECTIONS.copy()
    submap = Submap(np.zeros((1, 3)), [points])
    best_pose(submap.surfaces, submap.beams, points, np.zeros(3), 0.5, 0.1)
    explain(submap.surfaces, thinned(points), np.zeros(3), lidar)
