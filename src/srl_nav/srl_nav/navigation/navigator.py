"""Drives to goals on a map. It reads no clock but the stamps that it is given, and knows no ROS."""

import math
from collections.abc import Callable, Sequence
from typing import Any, Protocol

import numpy as np

from srl_nav.errors import InputError
from srl_nav.floor.watch import NoWatch
from srl_nav.geometry.poses import are_near, between, compose, from_frame, state_to_pose
from srl_nav.mapping.recent_scans import add_scan, no_scans
from srl_nav.navigation.checks import Goal, GoalChecker, ProgressChecker
from srl_nav.navigation.giving_way import GivingWay
from srl_nav.navigation.search import LOOK_TURN, Lookouts, Roaming
from srl_nav.params.schema import Params
from srl_nav.planning.costmap import Costmap
from srl_nav.planning.keep_out import NO_ZONES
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
from srl_nav.storage.annotations import NO_ANNOTATIONS, Annotations
from srl_nav.task.decision import Decision, Status

_FIRST_LOOK = 1.0  # s that a robot stands before it drives to find its pose
_AT_REST = 0.01  # m/s, and ten times as many rad/s
_ARRIVAL_SIGMA = 0.08  # m
_MAX_UNMAPPED_GOAL = 100.0  # m
_NOT_AMONG_ZONES = "; among keep-out zones it does not drive to find its pose, so give it a hint"
_FIRST_PERIOD = 0.1  # s, until a second scan tells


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
        annotations: Annotations = NO_ANNOTATIONS,
        new_watch: Callable[[], NoWatch] = NoWatch,
    ) -> None:
        self._new_watch = new_watch
        self.places, self.patrols = annotations.places, annotations.patrols
        self.zones = costmap.zones if costmap else NO_ZONES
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
        self._now, self._period, self._recent = 0.0, 0.0, no_scans()
        self.floor = self._new_watch()
        self._doubted: np.ndarray | None = None
        self.estimate: Estimate | None = None
        self.pose: tuple[float, float, float] | None = None if self._map else (0.0, 0.0, 0.0)
        self.controller.last = STOP
        self._forget_surroundings()
        self.cancel()

    @property
    def obstacles(self) -> np.ndarray:
        """What it sees and the map lacks, in the map's frame."""
        if self.pose is None or self._last is None:
            return np.zeros((0, 2))
        around = np.concatenate([self._around.moving, self.floor.things])
        return np.concatenate([self._obstacles.present.unmapped, from_frame(self.pose, around)])

    def set_pose(self, x: float, y: float, yaw: float) -> None:
        """A hint. It is taken only if the scans bear it out."""
        pose = _finite("the pose", x, y, yaw)
        self._localizer.set_pose(pose)
        self.pose = None if self._map else tuple(pose.tolist())
        if self._checker and self._map is None:  # the open ground must reach from here
            x, y = self._checker.goal.point
            self.go_to(x, y, self._checker.goal.yaw)

    def go_to(self, x: float, y: float, yaw: float | None = None, *, anyway: bool = False) -> None:
        """A goal that is refused leaves the one before it in place.

        With `anyway` it goes to look at one that the map rules out, as the furniture may have been moved.
        """
        point = _finite("the goal", x, y, yaw or 0.0)[:2]
        ends, refusal = (
            np.array([(self.pose or (0.0, 0.0))[:2], point]),
            self._map and self._map.refusal(point),
        )
        if refusal and (not anyway or self._costmap.zone_at(point)):
            raise InputError(refusal)
        if (refusal or not self._map) and math.dist(*ends) > _MAX_UNMAPPED_GOAL:
            raise InputError(f"a goal that is on no map may be at most {_MAX_UNMAPPED_GOAL:.0f} m away")
        if self._map is None:
            self._costmap = Costmap.open_ground(ends, self.controller.radius)
        else:
            self._costmap = self._map.reaching(point) if refusal else self._map
        self.cancel()
        self._checker = GoalChecker(Goal(point, yaw), self._params.task.arrival_radius)
        self._doubted = point if refusal else None
        self._forget_surroundings()
        self.status = Status.DRIVING if self.pose else Status.LOCALIZING

    def cancel(self) -> None:
        self._checker = self._planner = None
        self._progress, self._slip = ProgressChecker(), SlipWatch()
        self._lost_for = self._lost_now = self._hopeless_for = 0.0  # s; on this trip, and without a break
        self._roaming, self._giving_way = Roaming(self.controller.radius), GivingWay()
        self._had_way_at: float | None = None
        self.path: Path | None = None  # the one that it follows to the goal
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
        odom = observation.odom.astype(float)
        self._around = add_scan(self._recent, odom, observation.rays, self._now)
        self.floor.see(observation, None if estimate.trouble else pose, self._around.moving)
        self._around = self._around.with_still(self.floor.obstacles())
        if self.zones:
            self._around = self._around.with_still(self.zones.fence(pose, 1.3))
        if not estimate.trouble:
            self._obstacles.see(pose, self._around, self._now)
        command = STOP
        if (
            self._checker
            and self._slip.see(self._now, observation.odom, echoes(observation.rays)) > SLIP_LIMIT
        ):
            self._end(Status.GAVE_UP, SLIPPING)
        elif self._checker and estimate.trouble:
            command = self._localize(estimate, pose, odom, elapsed)
        elif self._checker:
            self._lost_now = self._hopeless_for = 0.0
            command = self._drive(self._checker, estimate, pose, at_rest)
            self.reason = self.reason or self.floor.trouble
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
        self._obstacles, self._planner, self._lookouts = Obstacles(self._costmap), None, Lookouts()
        if self._doubted is not None:
            self._obstacles.doubt(self._doubted)

    def _localize(self, estimate: Estimate, pose: np.ndarray, odom: np.ndarray, elapsed: float) -> Command:
        """The scans alone keep the robot clear, as its best guess may be wrong."""
        settings = self._params.navigation
        self._lost_for, self._lost_now = self._lost_for + elapsed, self._lost_now + elapsed
        self.status, self.reason = Status.WAITING if estimate.blind else Status.LOCALIZING, estimate.trouble
        self._planner, self._progress, self._had_way_at, self.path = None, ProgressChecker(), None, None
        may_drive = estimate.likely or not self.zones
        self.reason += "" if may_drive or estimate.blind else _NOT_AMONG_ZONES
        self._hopeless_for = self._hopeless_for + elapsed if estimate.hopeless or estimate.blind else 0.0
        if self._lost_for > settings.search_time or self._hopeless_for > settings.patience:
            return self._end(Status.GAVE_UP, self.reason)
        if estimate.blind:
            return STOP
        if self._lost_now <= elapsed:  # it may have been carried
            self._roaming = Roaming(self.controller.radius)
        self._roaming.see(odom, self._around, self._now)
        if self._lost_now < _FIRST_LOOK:
            return self.controller.turn(0.0, self._hold)
        path = None
        if may_drive and not estimate.wants_view:
            path = self._lookouts.path(self._costmap, pose, estimate.lookouts, self._around, self._now)
            if path is None and not self._lookouts.is_looking(self._now):
                fence = np.concatenate([self.zones.fence(pose, 6.0), self.floor.things])
                path = self._roaming.path(odom, pose, fence, self._now)
        if path is None:
            return self.controller.turn(LOOK_TURN, self._hold)
        return self._follow(path, pose)

    def _drive(
        self,
        checker: GoalChecker,
        estimate: Estimate,
        pose: np.ndarray,
        at_rest: bool,
    ) -> Command:
        has_waited = self.status == Status.WAITING
        self.status, self.reason, goal = Status.DRIVING, "", checker.goal.point
        if zone := self.zones.stood_in(pose):
            return self._end(Status.GAVE_UP, f"it stands in the keep-out zone {zone}; carry it out")
        stalled_for, expected = self._progress.stalled_for(self._now, pose), self.controller.expected(pose)
        distance = math.dist(pose[:2], goal)
        if checker.is_there(expected, can_come_closer=stalled_for < 6.0):
            if (turn := checker.turn_left(expected)) or not at_rest:
                if stalled_for < self._params.navigation.patience:
                    return self.controller.turn(turn, self._hold)
                return self._end(Status.GAVE_UP, "it could not come to rest on the goal")
            if np.linalg.eigvalsh(estimate.covariance[:2, :2]).max() > _ARRIVAL_SIGMA**2:
                return self._end(Status.GAVE_UP, "the scans here are too bare to tell that this is the goal")
            return self._end(Status.ARRIVED, f"{distance:.2f} m from the goal by its own pose")
        return self._follow_plan(goal, pose, stalled_for, has_waited)

    def _follow_plan(
        self, goal: np.ndarray, pose: np.ndarray, stalled_for: float, has_waited: bool
    ) -> Command:
        now, present, giving_way = self._now, self._obstacles.present, self._giving_way
        if len(self.floor.things):
            present = present.with_low_things(
                *(
                    from_frame(pose, each)
                    for each in (self.floor.things, self.floor.certain, self.floor.plain)
                )
            )
        giving_way.see(self._around.moving, now)
        if giving_way.is_on(now):
            self._planner, self._progress, self._had_way_at = None, ProgressChecker(), None
            self.reason = "it gives way to someone"
            return self._follow(giving_way.path(self._costmap, pose, present, now), pose)
        planner = self._planner = self._planner or Planner(goal, now)
        if giving_way.has_company(now):
            planner.excuse_delay(now)
        path = self.path = planner.update(self._costmap, pose, present, now)
        if path and giving_way.is_due(stalled_for, now):
            ahead = path.points[:12][-1] if planner.blocker is None else planner.blocker
            giving_way.begin(self._costmap, pose, present, ahead, now)
        if planner.has_way or self._had_way_at is None:
            self._had_way_at = self._now
        self.reason = _hindrance(planner)
        if max(stalled_for, self._now - self._had_way_at) > self._params.navigation.patience:
            return self._end(Status.GAVE_UP, self.reason or f"it makes no progress, at {_where(pose)}")
        if path and planner.blocker is not None and path.length < (0.35 if has_waited else 0.1):
            path = None
        return self._follow(path, pose)

    def _follow(self, path: Path | None, pose: np.ndarray) -> Command:
        if path is None:
            self.status = Status.WAITING
            return self.controller.turn(0.0, self._hold)
        if turn := self.floor.turn_to_look(path, pose):
            return self.controller.turn(turn, self._hold)
        return self.controller.follow(path, pose, self._around, self._hold)

    @property
    def _hold(self) -> float:
        """For how long a command will hold."""
        return self._period or _FIRST_PERIOD

    def _end(self, status: Status, reason: str) -> Command:
        self.cancel()
        self.status, self.reason = status, reason
        return STOP


def _hindrance(planner: Planner) -> str:
    if planner.blocker is None:
        return (
            ""
            if planner.has_way
            else "no way leads to the goal: on the map, walls, furniture or keep-out zones shut it off"
        )
    thing = f"something that is not on the map, at {_where(planner.blocker)}"
    return (
        f"it waits for {thing}" if planner.has_way else f"no way leads to the goal: it is blocked by {thing}"
    )


def _where(point: np.ndarray) -> str:
    return f"({point[0]:.2f}, {point[1]:.2f})"


def _finite(what: str, *values: float) -> np.ndarray:
    try:
        numbers = np.array(values, float)
    except (TypeError, ValueError):
        numbers = np.array([math.nan])
    if not np.isfinite(numbers).all():
        raise InputError(f"{what} is not a finite point")
    return numbers
