"""Keeps a path to one goal, across the map and round what the robot sees now."""

import math

import numpy as np

from srl_nav.planning.costmap import NO_POINTS, Costmap
from srl_nav.planning.obstacles import Present
from srl_nav.planning.path import SPACING, Path, first_near

_OFF_PATH = 0.3  # m
_WHEN_SURPRISED, _WHEN_BLOCKED, _WHEN_CHANGED = 0.3, 1.0, 1.5  # s between plans
_PROGRESS = 0.1  # m
_STUCK_AFTER = 6.0  # s
_DETOUR, _WAITS_FOR = 2.0, 7.0  # m; rather than drive so much further, it gives someone so many s to pass
_WORTH_A_LOOK = 0.7  # m; rather than drive so much further, it takes a close look at a low thing
_LEGS = 14  # marked cells, at most
_STAND_OFF = 0.45  # m that it leaves free before what blocks it


class Planner:
    def __init__(self, goal: np.ndarray, now: float) -> None:
        self.goal = goal
        self.blocker: np.ndarray | None = None  # what it waits for, where the path ends short of the goal
        self.has_way = True
        self._is_checking = False  # whether what has shut every way is still there
        self._path: Path | None = None
        self._planned_at, self._progress_at, self._least = -math.inf, now, math.inf
        self._blocked_at, self._obstacle_count = math.inf, 0
        self._company_at = self._turned_back_at = -math.inf
        self._low = NO_POINTS
        self._shut = NO_POINTS  # gaps that the map allows but the robot could not pass

    def excuse_delay(self, now: float) -> None:
        """Someone holds the robot up, so the gap ahead is not to blame."""
        self._progress_at = self._company_at = now

    def update(self, costmap: Costmap, pose: np.ndarray, present: Present, now: float) -> Path | None:
        """None while not even the map has a way."""
        obstacles = present.in_sight if self._is_checking else present.unmapped
        path = self._path if self._path and self._path.advance(pose) < _OFF_PATH else None
        if path and self._is_stuck(path, now):
            self._shut, self._progress_at, path = np.concatenate([self._shut, path.points[8:9]]), now, None
        blocked = path is not None and first_near(path.points[4:], obstacles, costmap.radius - 0.01)[0] >= 0
        if now - self._planned_at > self._interval(path, blocked, len(present.unmapped)):
            self._replan(costmap, pose, present, path, blocked, now)
        if self._path is None or self.blocker is None:
            return self._path
        is_near = np.hypot(*(self._path.points - self.blocker).T) < costmap.radius + _STAND_OFF
        return Path(self._path.points[: is_near.argmax() + 1])

    def _is_stuck(self, path: Path, now: float) -> bool:
        if path.length < self._least - _PROGRESS or self.blocker is not None:
            self._least, self._progress_at = path.length, now
        return now - self._progress_at > _STUCK_AFTER and path.length > 0.8

    def _interval(self, path: Path | None, blocked: bool, obstacle_count: int) -> float:
        """Between plans. It is short when the path is not as the last plan left it."""
        if self._path and (path is None or blocked != (self.blocker is not None)):
            return _WHEN_SURPRISED
        if path is None or blocked or self._is_checking:
            return _WHEN_BLOCKED
        return _WHEN_CHANGED if obstacle_count != self._obstacle_count else math.inf

    def _replan(
        self,
        costmap: Costmap,
        pose: np.ndarray,
        present: Present,
        old: Path | None,
        blocked: bool,
        now: float,
    ) -> None:
        obstacles, new, self._low = present.unmapped, None, present.low
        self._planned_at, self._obstacle_count, self.blocker = now, len(obstacles), None
        self._blocked_at = min(self._blocked_at, now) if blocked else math.inf
        if len(self._shut) and not (
            new := self._plan(costmap, pose, np.concatenate([obstacles, self._shut]))
        ):
            self._shut = NO_POINTS
        new = new or self._plan(costmap, pose, obstacles)
        if new is None and present.gone.any():  # only now, as glass looks gone too
            costmap = costmap.without(present.gone)
            new = self._plan(costmap, pose, obstacles)
        self.has_way, self._is_checking = True, new is None
        if new is None:
            new = self._up_to_blocker(costmap, pose, present)
        elif (
            old
            and new.length > old.length + _WORTH_A_LOOK
            and _only_doubt_blocks(old, present, costmap.radius)
        ):
            new, self._is_checking = old, True
        elif old and blocked and new.length > old.length + _DETOUR and now - self._blocked_at < _WAITS_FOR:
            blocker = _blocker(old, obstacles, costmap.radius)
            is_small = blocker is not None and np.sum(np.hypot(*(obstacles - blocker).T) < 0.6) <= _LEGS
            if is_small or self._company_at == now:
                new, self.blocker = old, blocker
        elif old and not blocked and _part_ways(old, new):
            would_dither = new.length > old.length - 0.5 or now - self._turned_back_at < _WAITS_FOR
            new = old if would_dither else new
        if not (old and new) or _part_ways(old, new):
            self._progress_at, self._least = now, math.inf
            self._turned_back_at = now if old else self._turned_back_at
        self._path = new

    def _up_to_blocker(self, costmap: Costmap, pose: np.ndarray, present: Present) -> Path | None:
        """With every way shut, it drives up to the slightest obstacle, which may have gone by then."""
        if len(present.lasting) < len(present.unmapped) and (
            path := self._plan(costmap, pose, present.lasting)
        ):
            self.blocker = _blocker(path, present.in_sight, costmap.radius)
            return path
        self.has_way, path = False, self._plan(costmap, pose, present.lasting, through=True)
        self.blocker = _blocker(path, present.unmapped, costmap.radius + SPACING) if path else None
        return path

    def _plan(
        self, costmap: Costmap, pose: np.ndarray, obstacles: np.ndarray, through: bool = False
    ) -> Path | None:
        total, before = costmap.search(pose, self.goal, obstacles, through=through, vague=self._low)
        return Path(costmap.path(before, self.goal)) if np.isfinite(total[costmap.cell(self.goal)]) else None


def _blocker(path: Path, obstacles: np.ndarray, radius: float) -> np.ndarray | None:
    """The obstacle nearest to where the path first comes too close to one."""
    index, row = first_near(path.points[min(4, len(path.points) - 1) :], obstacles, radius)
    return obstacles[row] if index >= 0 else None


def _only_doubt_blocks(path: Path, present: Present, radius: float) -> bool:
    sure = present.beyond_doubt
    return sure is not None and _blocker(path, sure, radius - 0.01) is None


def _part_ways(first: Path, second: Path) -> bool:
    return math.dist(first.points[:20][-1], second.points[:20][-1]) > 0.4
