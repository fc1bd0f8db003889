"""Drives to goals on a map. It reads no clock but the stamps that it is given, and knows no ROS."""

import math
from collections.abc import Callable, Sequence
from typing import Any, Protocol

import numpy as np

from srl_nav.errors import InputError
from srl_nav.geometry.poses import are_near, between, compose, state_to_pose
from srl_nav.navigation.checks import Goal, GoalChecker, ProgressChecker
from srl_nav.navigation.search import LOOK_TURN, Search
from srl_nav.params.schema import Params
from srl_nav.planning.costmap import NO_POINTS, Costmap
from srl_nav.planning.obstacles import Obstacles
from srl_nav.planning.path import Path
from srl_nav.planning.planner import Planner
from srl_nav.policy.follower import Follower
from srl_nav.representation.encoder import Estimate
from srl_nav.safety.guard import STOP, Command
from srl_nav.sensing.feed import Feed
from srl_nav.sensing.observation import Observation
from srl_nav.sensing.rays import echoes
from srl_nav.sensing.slip import SLIP_LIMIT, SLIPPING, SlipWatch
from srl_nav.task.decision import Decision, Status

_FIRST_LOOK = 0.7  # s that a robot stands before it drives to find its pose
_AT_REST = 0.01  # m/s, and ten times as many rad/s
_ARRIVAL_SIGMA = 0.08  # m
_MAX_UNMAPPED_GOAL = 100.0  # m


class PoseSource(Protocol):
    def set_pose(self, pose: np.ndarray) -> None: ...

    def update(self, observation: Observation) -> Estimate: ...


class Navigator:
    """`pose` is None while it is not sure. With no `costmap`, only what it sees counts."""

    def __init__(
        self,
        params: Params,
        new_localizer: Callable[[], PoseSource],
        controller: Follower,
        costmap: Costmap | None,
    ) -> None:
        self._params, self._new_localizer, self.controller, self._map = (
            params,
            new_localizer,
            controller,
            costmap,
        )
        self._checker: GoalChecker | None = None
        self._planner: Planner | None = None
        self.reset()

    def reset(self) -> None:
        """Forget the pose and the goal."""
        self._localizer, self._feed = self._new_localizer(), Feed(self._params.robot)
        self._costmap = self._map or Costmap.open_ground(np.zeros((1, 2)), self.controller.radius)
        self._last: tuple[Observation, np.ndarray] | None = None
        self._now, self._period = 0.0, 0.0
        self.estimate: Estimate | None = None
        self.pose: tuple[float, float, float] | None = None if self._map else (0.0, 0.0, 0.0)
        self.controller.last = STOP
        self._forget_surroundings()
        self.cancel()

    def set_pose(self, x: float, y: float, yaw: float) -> None:
        """A hint. It is taken only if the scans bear it out."""
        pose = _finite("the pose", x, y, yaw)
        self._localizer.set_pose(pose)
        self.pose = None if self._map else tuple(pose.tolist())
        if self._checker and self._map is None:  # the open ground must reach from here
            x, y = self._checker.goal.point
            self.go_to(x, y, self._checker.goal.yaw)

    def go_to(self, x: float, y: float, yaw: float | None = None) -> None:
        """A goal that is refused leaves the one before it in place."""
        point = _finite("the goal", x, y, yaw or 0.0)[:2]
        if self._map is None:
            ends = np.array([(self.pose or (0.0, 0.0))[:2], point])
            if math.dist(*ends) > _MAX_UNMAPPED_GOAL:
                raise InputError(f"with no map, a goal may be at most {_MAX_UNMAPPED_GOAL:.0f} m away")
            self._costmap = Costmap.open_ground(ends, self.controller.radius)
        elif refusal := self._map.refusal(point):
            raise InputError(refusal)
        self.cancel()
        self._checker = GoalChecker(Goal(point, yaw), self._params.task.arrival_radius)
        self._obstacles.unmapped = NO_POINTS
        self.status = Status.DRIVING if self.pose else Status.LOCALIZING

    def cancel(self) -> None:
        self._checker = self._planner = None
        self._progress, self._slip = ProgressChecker(), SlipWatch()
        self._lost_for = self._lost_now = self._hopeless_for = 0.0  # s; on this trip, and without a break
        self.status, self.reason = Status.IDLE, ""

    def update(
        self, stamp: float, scan: Any, odom: Sequence[float], image: np.ndarray | None = None
    ) -> Command:
        """The (v, w) for one scan. No guard has checked it."""
        return self.observe(self._feed.observe(stamp, scan, odom, image)).command

    def observe(self, observation: Observation) -> Decision:
        observation = observation.with_rays(self._params.robot)
        return self.step(observation, self._localizer.update(observation))

    def step(self, observation: Observation, estimate: Estimate) -> Decision:
        """The second half of `observe`, for a graph whose localizer runs in another node."""
        observation, pose = observation.with_rays(self._params.robot), state_to_pose(estimate.state)
        assert observation.rays is not None
        elapsed, at_rest = self._keep_time(observation, pose)
        self.estimate, self.pose = estimate, None if estimate.trouble else tuple(pose.tolist())
        if not estimate.blind:
            self._obstacles.see(pose, observation.rays, None if estimate.trouble else self._costmap)
        command = STOP
        if (
            self._checker
            and self._slip.see(self._now, observation.odom, echoes(observation.rays)) > SLIP_LIMIT
        ):
            self._end(Status.GAVE_UP, SLIPPING)
        elif self._checker and estimate.trouble:
            command = self._localize(observation, estimate, pose, elapsed)
        elif self._checker:
            self._lost_now = self._hopeless_for = 0.0
            command = self._drive(self._checker, observation, estimate, pose, at_rest)
        self.controller.last = command
        return Decision(command, self.status, self.reason)

    def _keep_time(self, observation: Observation, pose: np.ndarray) -> tuple[float, bool]:
        """The time since the last observation, and whether the wheels stood still during it."""
        last, self._last = self._last, (observation, pose)
        if last is None:
            return 0.0, False
        elapsed, motion = (
            min(max(round(observation.stamp - last[0].stamp, 5), 0.0), 1.0),
            between(last[0].odom, observation.odom),
        )
        if elapsed:
            self._now, self._period = self._now + elapsed, 0.7 * (self._period or elapsed) + 0.3 * elapsed
        if not are_near(compose(last[1], motion), pose):
            self._forget_surroundings()
        return elapsed, bool((np.abs(motion) < _AT_REST * elapsed * np.array([1, 1, 10])).all())

    def _forget_surroundings(self) -> None:
        """They were laid down at a pose that has proved wrong."""
        self._obstacles, self._planner, self._search = Obstacles(), None, Search()

    def _localize(
        self, observation: Observation, estimate: Estimate, pose: np.ndarray, elapsed: float
    ) -> Command:
        """Drive by the best guess. The scans alone keep the robot clear, as that guess may be wrong."""
        settings = self._params.navigation
        self._lost_for, self._lost_now = self._lost_for + elapsed, self._lost_now + elapsed
        self.status, self.reason = Status.WAITING if estimate.blind else Status.LOCALIZING, estimate.trouble
        self._planner, self._progress = None, ProgressChecker()
        self._hopeless_for = self._hopeless_for + elapsed if estimate.hopeless or estimate.blind else 0.0
        if self._lost_for > settings.search_time or self._hopeless_for > settings.patience:
            return self._end(Status.GAVE_UP, estimate.trouble)
        if estimate.blind or self._lost_now < _FIRST_LOOK:
            return STOP
        path = (
            None
            if estimate.wants_view
            else self._search.path(self._costmap, pose, estimate.lookouts, self._obstacles.nearby, self._now)
        )
        return (
            self._follow(path, observation, pose) if path else self.controller.turn(LOOK_TURN, self._period)
        )

    def _drive(
        self,
        checker: GoalChecker,
        observation: Observation,
        estimate: Estimate,
        pose: np.ndarray,
        at_rest: bool,
    ) -> Command:
        self.status, self.reason, goal = Status.DRIVING, "", checker.goal.point
        stalled_for, expected = self._progress.stalled_for(self._now, pose), self.controller.expected(pose)
        distance = math.dist(pose[:2], goal)
        if checker.is_there(expected, can_come_closer=stalled_for < 6.0):
            if (turn := checker.turn_left(expected)) or not at_rest:
                if stalled_for < self._params.navigation.patience:
                    return self.controller.turn(turn, self._period)
                return self._end(Status.GAVE_UP, "it could not come to rest on the goal")
            if np.linalg.eigvalsh(estimate.covariance[:2, :2]).max() > _ARRIVAL_SIGMA**2:
                return self._end(Status.GAVE_UP, "the scans here are too bare to tell that this is the goal")
            return self._end(Status.ARRIVED, f"{distance:.2f} m from the goal by its own pose")
        self._planner = self._planner or Planner(goal, self._now)
        path = self._planner.update(self._costmap, pose, self._obstacles.unmapped, self._now)
        if stalled_for > self._params.navigation.patience:
            cause = "it makes no progress" if path else "no way leads to the goal"
            return self._end(Status.GAVE_UP, f"{cause}, at ({pose[0]:.2f}, {pose[1]:.2f})")
        if path is None:
            self.status, self.reason = Status.WAITING, "no way leads to the goal"
            return STOP
        return self._follow(path, observation, pose)

    def _follow(self, path: Path, observation: Observation, pose: np.ndarray) -> Command:
        controller, period = self.controller, self._period or self._params.task.step_interval
        guidance = path.guidance(controller.expected(pose), self._obstacles.nearby, controller.radius)
        return controller.follow(guidance, observation.scan, period)

    def _end(self, status: Status, reason: str) -> Command:
        self.cancel()
        self.status, self.reason = status, reason
        return STOP


def _finite(what: str, *values: float) -> np.ndarray:
    try:
        numbers = np.array(values, float)
    except (TypeError, ValueError):
        numbers = np.array([math.nan])
    if not np.isfinite(numbers).all():
        raise InputError(f"{what} is not a finite point")
    return numbers
