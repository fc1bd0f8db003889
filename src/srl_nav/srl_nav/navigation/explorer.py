"""Explores by frontiers, one robot step at a time, on a map that it builds as it goes."""

import math
from dataclasses import replace

import numpy as np

from srl_nav.floor.watch import NoWatch
from srl_nav.geometry.poses import between, from_frame, to_frame, wrap
from srl_nav.mapping.loop_closure import warm_up_loop_closure
from srl_nav.mapping.map import Map, seen_cells
from srl_nav.mapping.occupancy import CELL, FROM_NEARBY, OccupancyGrid
from srl_nav.mapping.recent_scans import add_scan, no_scans
from srl_nav.mapping.scan_matching import thinned
from srl_nav.mapping.slam import Slam
from srl_nav.mapping.surfaces import surfaces_of
from srl_nav.navigation.revisit import Revisit
from srl_nav.navigation.search import LOOK_TURN
from srl_nav.navigation.warm_up import warm_up_driving
from srl_nav.params.schema import Params
from srl_nav.planning.costmap import NO_POINTS, Costmap, cells_around
from srl_nav.planning.frontiers import best_frontier, frontiers
from srl_nav.planning.keep_out import NO_ZONES, KeepOut
from srl_nav.planning.path import Path, first_near
from srl_nav.planning.places import least_visited
from srl_nav.policy.follower import Follower
from srl_nav.safety.guard import STOP, Command
from srl_nav.sensing.observation import PLACEHOLDER, Observation
from srl_nav.sensing.rays import echoes
from srl_nav.sensing.slip import SLIP_LIMIT, SLIPPING, SlipWatch
from srl_nav.task.decision import Decision, Status

_MIN_TIME = 60.0  # s; even one small room needs views from several places
_REPLAN_EVERY = 2.0  # s
_STUCK_AFTER = 8.0  # s
_BLIND_LIMIT = 30.0  # s
_MAX_CRASHES = 20
_LOOK_APART, _LOOK_RANGE, _LOOK_WORTH = 1.5, 2.5, 2.0  # m between turns, to a surface, and of new surface
_VIEW_CELL = 0.3


class Explorer:
    """With `looks_around` it also turns on the spot wherever much is near that the camera has not seen."""

    def __init__(
        self,
        params: Params,
        looks_around: bool,
        zones: KeepOut = NO_ZONES,
        revisit: Revisit | None = None,
        floor: NoWatch | None = None,
    ) -> None:
        """The zones are in the frame of the map that it revisits, or else seen from its start."""
        self._given_zones, self._revisit, self.floor = zones, revisit, floor or NoWatch()
        self.costmap: Costmap | None = None  # as of the last plan
        self._params, self._period, self._looks_around = params, params.task.step_interval, looks_around
        self._slam, self._follower = Slam(params.robot.lidar), Follower(params)
        self._occupancy, self._drawn = OccupancyGrid(np.zeros((1, 2))), (0, 0)  # corrections and keyframes
        self._recent, self._shut, self._given_up = no_scans(), NO_POINTS, NO_POINTS
        self._viewed: set[tuple[int, int]] = set()
        self._now = self._unplaced_for = self._sight = self._turn_left = 0.0
        self._looked_at: np.ndarray | None = None
        self._path: Path | None = None
        self._planned_at, self._moved_at, self._moved_from = -math.inf, 0.0, np.zeros(2)
        self._crashes, self._is_mapped = 0, False
        self._slip, self.progress = SlipWatch(), ""

    @property
    def pose(self) -> np.ndarray:
        return self._slam.pose

    def map_and_pose(self) -> tuple[Map, np.ndarray] | None:
        """In the frame of the zones, if it has found that."""
        frame = self._revisit.frame if self._revisit else np.zeros(3)
        if frame is None or not self._slam.keyframes:
            return None
        place = self._slam.finish()
        return replace(place, poses=between(frame, place.poses)), between(frame, self.pose)

    def after_crash(self) -> None:
        """The robot hit what its lidar cannot see, and has been put down at home."""
        ahead = from_frame(
            self._slam.pose, [(self._params.robot.radius + 0.1, side) for side in (-0.15, 0, 0.15)]
        )
        self._shut, self._crashes = np.concatenate([self._shut, ahead]), self._crashes + 1
        self._slam.start(np.zeros(3))
        self._slip = SlipWatch()
        self._recent, self._path, self._follower.last = no_scans(), None, STOP

    def warm_up(self) -> None:
        """On an explorer that is then thrown away."""
        for _ in range(2):
            self.step(PLACEHOLDER._replace(true_pose=None))
        self._plan(self._slam.pose, NO_ZONES)
        warm_up_loop_closure(self._params.robot.lidar)
        self.floor.warm_up()
        warm_up_driving(self._params, self._follower)

    def step(self, observation: Observation) -> Decision:
        observation = observation.with_rays(self._params.robot)
        assert observation.rays is not None
        self._now += self._period
        placed = self._slam.add(observation)
        self._unplaced_for = 0.0 if placed else self._unplaced_for + self._period
        self.floor.see(observation._replace(stamp=self._now), self.pose if placed else None, NO_POINTS)
        if self._revisit and placed:
            self._revisit.see(observation._replace(stamp=self._now), self.pose)
        if (zones := self._zones()) is None:
            if self._now > _BLIND_LIMIT:
                return Decision(
                    STOP, Status.GAVE_UP, "it cannot tell where on the map it is, and so its keep-out zones"
                )
            self._follower.last = self._follower.turn(LOOK_TURN, self._period) if placed else STOP
            return Decision(self._follower.last, Status.DRIVING, "finding its pose")
        if zone := zones.stood_in(self.pose):
            return Decision(STOP, Status.GAVE_UP, f"it stands in the keep-out zone {zone}")
        command = self._follower.last = self._drive(observation.rays, zones) if placed else STOP
        if self._slip.see(self._now, observation.odom, echoes(observation.rays)) > SLIP_LIMIT:
            return Decision(STOP, Status.GAVE_UP, SLIPPING)
        if not self._params.step_limit:
            if self._unplaced_for > _BLIND_LIMIT:
                return Decision(STOP, Status.GAVE_UP, "the scans show nothing that it knows")
            if self._crashes >= _MAX_CRASHES:
                return Decision(STOP, Status.GAVE_UP, f"it crashed {self._crashes} times")
            if self._is_mapped and self._now > _MIN_TIME and self._turn_left <= 0:
                return Decision(STOP, Status.MAPPED, self.progress)
        return Decision(command, Status.DRIVING, self.progress)

    def _zones(self) -> KeepOut | None:
        """In its own frame; None while that cannot be told."""
        if not (self._revisit and self._given_zones):
            return self._given_zones
        return None if self._revisit.frame is None else self._given_zones.moved(self._revisit.frame)

    def _drive(self, rays: np.ndarray, zones: KeepOut) -> Command:
        pose, follower, points = self._slam.pose, self._follower, echoes(rays)
        seen = add_scan(self._recent, pose, rays, self._now).with_still(zones.fence(pose, 1.3))
        seen, low = seen.with_still(self.floor.obstacles()), from_frame(pose, self.floor.things)
        self._sight = max(self._sight, 0.8 * float(np.hypot(*points.T).max()))
        if self._wants_a_look(pose, points):
            self._turn_left, self._moved_at = self._turn_left - LOOK_TURN, self._now
            return follower.turn(LOOK_TURN, self._period)
        if math.dist(pose[:2], self._moved_from) > 0.15:
            self._moved_at, self._moved_from = self._now, pose[:2]
        if self._path:
            self._path.advance(pose)
            if self._now - self._moved_at > _STUCK_AFTER:
                self._abandon(self._path)
            elif self._path.length < 0.15:
                reached = NO_POINTS if self._is_mapped else self._path.points[-1:]
                self._given_up, self._path = np.concatenate([self._given_up, reached]), None
        blocked = (
            self._path and len(low) and first_near(self._path.points[4:], low, follower.radius - 0.01)[0] >= 0
        )
        if self._path is None or blocked or self._now - self._planned_at > _REPLAN_EVERY:
            self._plan(pose, zones)
        if self._path is None:
            return follower.turn(LOOK_TURN, self._period)
        if turn := self.floor.turn_to_look(self._path, pose):
            return follower.turn(turn, self._period)
        if len(rays) < 100 and self.costmap:  # forty beams miss a thin leg for steps on end
            surface = self.costmap.surface
            seen = seen.with_still(to_frame(pose, surface[np.abs(surface - pose[:2]).max(axis=1) < 1.0]))
        return follower.follow(self._path, pose, seen, self._period)

    def _wants_a_look(self, pose: np.ndarray, points: np.ndarray) -> bool:
        if not self._looks_around:
            return False
        points = thinned(points[np.hypot(*points.T) < _LOOK_RANGE], 0.1)
        cells = [tuple(cell) for cell in np.rint(from_frame(pose, points) / _VIEW_CELL).astype(int).tolist()]
        in_view = (
            np.abs(wrap(np.arctan2(points[:, 1], points[:, 0]) - self._params.robot.camera_yaw))
            < self._params.robot.camera_fov / 2
        )
        self._viewed.update(cell for cell, seen in zip(cells, in_view, strict=True) if seen)
        apart = self._looked_at is None or math.dist(pose[:2], self._looked_at) > _LOOK_APART
        if self._turn_left <= 0 and apart and len(set(cells) - self._viewed) * _VIEW_CELL > _LOOK_WORTH:
            self._turn_left, self._looked_at = math.tau - LOOK_TURN, pose[:2]
        return self._turn_left > 0

    def _abandon(self, path: Path) -> None:
        """Shut the gap that it cannot pass or, near the end of the path, do without that frontier."""
        if path.length > 0.8:
            self._shut = np.concatenate([self._shut, path.points[8:9]])
        else:
            self._given_up = np.concatenate([self._given_up, path.points[-1:]])
        self._path, self._moved_at = None, self._now

    def _plan(self, pose: np.ndarray, zones: KeepOut) -> None:
        occupancy, self._planned_at = self._current_grid(), self._now
        surfaces = surfaces_of(occupancy)
        radius = self._follower.radius + 0.005  # a little more, since it steers only once a step
        known, inspected = seen_cells(occupancy), seen_cells(occupancy, FROM_NEARBY)
        costmap = self.costmap = Costmap(
            occupancy.grid, surfaces.clearance, known, radius, surface=surfaces.points, zones=zones
        )
        if self._revisit:
            inspected |= self._revisit.needs_no_visit(costmap)
        edge = frontiers(costmap, inspected, self._sight)
        for point in self._given_up:
            edge[cells_around(costmap.cell(point), 5)] = False
        shut = np.concatenate([self._shut, from_frame(pose, self.floor.things)])
        total, before = costmap.search(pose, None, shut, known_only=True)
        target = best_frontier(costmap, edge, total, pose)
        self._is_mapped, left = target is None, (edge & np.isfinite(total)).sum() * CELL
        self.progress = f"{costmap.known.sum() * CELL**2:.0f} m2 mapped, {left:.0f} m of frontier left"
        self.progress += self.floor.trouble and f"; {self.floor.trouble}"
        if target is None:  # it tours the place, for more views
            visited = self._slam.graph.poses[:, :2]
            target = self._path.points[-1] if self._path else least_visited(costmap, pose, visited, shut)
        reached = target is not None and np.isfinite(total[costmap.cell(target)])
        self._path = Path(costmap.path(before, target)) if target is not None and reached else None

    def _current_grid(self) -> OccupancyGrid:
        slam, (corrections, drawn) = self._slam, self._drawn
        if corrections != slam.corrections:
            self._occupancy, drawn = OccupancyGrid(np.zeros((1, 2))), 0
        for pose, keyframe in zip(slam.graph.poses[drawn:], slam.keyframes[drawn:], strict=True):
            assert keyframe.rays is not None
            self._occupancy.add_scan(pose, keyframe.rays, self._params.robot.lidar)
        self._drawn = slam.corrections, len(slam.keyframes)
        return self._occupancy
