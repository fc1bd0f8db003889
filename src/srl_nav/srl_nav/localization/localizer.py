"""The state with memory. It keeps a belief until one pose is sure, then tracks that while it holds."""

import math

import numpy as np
from scipy.spatial import KDTree

from srl_nav.geometry.poses import between, compose, from_frame, pose_to_state
from srl_nav.localization.belief import CLICKED, Belief, Hint
from srl_nav.localization.evidence import Reading, View, lidar_leans_to, lidar_prefers, rank_of, support
from srl_nav.localization.lookouts import lookouts
from srl_nav.localization.search import GlobalSearch
from srl_nav.localization.tracking import Fit, Track
from srl_nav.mapping.map import Map
from srl_nav.mapping.odometry import calibrated
from srl_nav.mapping.recent_scans import MOVING, add_scan, no_scans
from srl_nav.mapping.scan_matching import THROUGH, UNEXPLAINED, thinned
from srl_nav.params.schema import RobotParams
from srl_nav.representation.encoder import BLIND, Estimate
from srl_nav.representation.place_encoder import Places
from srl_nav.representation.strips import strips_of
from srl_nav.sensing.image import is_dark
from srl_nav.sensing.observation import Observation
from srl_nav.sensing.rays import echoes

_VIEW_DISTANCE, _VIEW_TURN = 0.2, 0.4  # between the belief's views
_FIRST_VIEWS_EVERY, _VIEW_EVERY = 0.15, 2.0  # s, for a robot that stands
_SECTORS, _LOOK_AGAIN = 8, 4.0  # of a turn; m between turns
_PERFECT, _BEARABLE, _HEMMED_IN = Fit(0.92, 0.02), Fit(0.25, 0.45), 0.15
# In a rearranged room many a wrong pose fits less badly, so a challenger must fit well, or the pose poorly.
_WORTHY, _WORTHY_OF_POOR, _POOR = Fit(0.85, 0.05), Fit(0.7, 0.1), 0.5
_UNBEARABLE_FOR = 0.5  # s
_CHALLENGE_EVERY = 1.5  # s between searches for a better pose, while the fit is not perfect
_MAP_ERROR = np.diag([0.015**2, 0.015**2, 0.005**2])


class Localizer:
    def __init__(self, place: Map, search: GlobalSearch, places: Places | None, robot: RobotParams) -> None:
        self._map, self._search, self._places, self._robot = place, search, places, robot
        self._last: Observation | None = None
        self._points = np.zeros((0, 2))
        self._track = Track(np.zeros(3), np.eye(3), np.zeros(0, np.int8))
        self._now = self._good_at = self._challenged_at = 0.0  # it never goes back, whatever the stamps do
        self._belief: Belief | None = None  # while it is not sure
        self._since_view = np.zeros(3)
        self._begin(None)

    @property
    def fit(self) -> Fit:
        return Fit.of(self._track.kinds)

    def set_pose(self, pose: np.ndarray, error: tuple[float, float] = CLICKED) -> None:
        """A hint of where the next observation is from. It settles a tie, and no more."""
        self._last = None
        self._begin(Hint(pose, error), None if self._belief else self._track.pose)

    def take_over(self, other: "Localizer") -> None:
        """Go on from where another model of the same place had come."""
        if other._belief is None:
            self._track, self._last, self._points, self._belief = (
                other._track,
                other._last,
                other._points,
                None,
            )

    def update(self, observation: Observation) -> Estimate:
        observation = observation.with_rays(self._robot)
        assert observation.rays is not None
        last, self._last = self._last, observation
        motion = (
            calibrated(between(last.odom, observation.odom), self._map.calibration) if last else np.zeros(3)
        )
        self._now += max(round(observation.stamp - last.stamp, 5), 0.0) if last else 0.0
        rays = observation.rays
        if self._belief:  # not while it is sure: to a robot that was carried, the furniture seems to move
            rays = rays[
                add_scan(self._recent, observation.odom.astype(float), rays, self._now).rays[:, 2] != MOVING
            ]
        points = thinned(echoes(rays))
        self._track, self._since_view = self._track.moved(motion), compose(self._since_view, motion)
        if len(points) < 4:
            return self._estimate(BLIND)._replace(blind=True)
        predicted, before = self._track, self.fit
        self._track = predicted.corrected(self._map, points)
        if last and self._was_carried(predicted.pose, before, motion, points):
            self._begin(None)
        elif self._belief is None:
            if self.fit.explained < _POOR:  # moved furniture would drag it off, so the wheels lead
                self._track = predicted._replace(kinds=self._track.kinds)
            self._check(before, points)
        self._points = points
        if self._belief:
            self._weigh(self._belief, observation, points)
        if self._belief is None:
            return self._estimate("")
        is_tied = bool(self._belief.rivals) and self._belief.fits
        wants_view = is_tied and self._camera(observation) is not None and len(self._sectors) < _SECTORS
        hopeless = is_tied and not wants_view and not len(self._lookouts)
        estimate = self._estimate(self._trouble(self._belief, observation))
        return estimate._replace(
            wants_view=wants_view, hopeless=hopeless, lookouts=self._lookouts, likely=self._belief.is_likely
        )

    def _camera(self, observation: Observation) -> Places | None:
        return None if is_dark(observation.image) else self._places

    def _begin(self, hint: Hint | None, held: np.ndarray | None = None) -> None:
        self._belief, self._recent = Belief(self._map, self._search, hint, held), no_scans()
        self._since_view, self._viewed_at = np.zeros(3), -math.inf
        self._sectors: set[int] = set()
        self._has_looked_around, self._driven = False, 0.0
        self._image, self._lookouts = np.zeros(0), np.zeros((0, 2))

    def _was_carried(
        self, predicted: np.ndarray, before: Fit, motion: np.ndarray, points: np.ndarray
    ) -> bool:
        distance, turn = math.hypot(motion[0], motion[1]), abs(motion[2])
        if distance > 2.0:  # the odometry was reset
            return True
        if self._belief is None:
            x, y, yaw = between(predicted, self._track.pose).tolist()
            if (
                math.hypot(x, y) > 0.1 + 0.2 * distance + 2 * self._track.sigma
                or abs(yaw) > 0.12 + 0.2 * turn + 0.5 * distance
            ):
                return True
        if self.fit.explained > before.explained - 0.2 or not len(self._points):
            return False
        # The map may just be wrong here. A robot that was carried sees little of its own last scan either.
        gaps = KDTree(self._points).query(from_frame(motion, points))[0]
        return bool(np.mean(gaps < 0.08 + np.hypot(*points.T) * 2 / len(points)) < 0.55)

    def _check(self, before: Fit, points: np.ndarray) -> None:
        """Give a sure pose up if it stops fitting, or if another fits clearly better."""
        fit, now = self.fit, self._now
        if fit.is_within(_BEARABLE):
            self._good_at = now
        elif now - self._good_at > _UNBEARABLE_FOR:
            # With no beam through a wall it is only hemmed in, and its pose is still the best hint.
            return self._begin(Hint(self._track.pose) if fit.through <= _HEMMED_IN else None)
        dropped = fit.explained < before.explained - 0.1
        kinds = self._track.kinds  # one thing gone and another new may be one thing, seen from elsewhere
        is_odd = not fit.is_within(_PERFECT) or ((kinds >= THROUGH).any() and (kinds == UNEXPLAINED).any())
        if dropped or (is_odd and now - self._challenged_at > _CHALLENGE_EVERY):
            self._challenged_at, view = now, View(points, np.zeros(3), np.zeros((0, 3)), None)
            tracks = [Track.near(self._map, guess, points) for guess in self._search.candidates(points)[:12]]
            best = min(tracks, key=lambda track: rank_of(track.kinds), default=self._track)
            theirs, ours = Reading.of(view, best), Reading.of(view, self._track)
            if not Fit.of(best.kinds).is_within(_WORTHY_OF_POOR if fit.explained < _POOR else _WORTHY):
                return
            if lidar_prefers(theirs, ours):
                self._begin(None, self._track.pose)
            elif lidar_leans_to(theirs, ours) and not support(ours, theirs):
                self._begin(Hint(self._track.pose))

    def _weigh(self, belief: Belief, observation: Observation, points: np.ndarray) -> None:
        distance, turn = math.hypot(*self._since_view[:2]), abs(self._since_view[2])
        wait = _FIRST_VIEWS_EVERY if len(belief.views) < 3 else _VIEW_EVERY
        if distance < _VIEW_DISTANCE and turn < _VIEW_TURN and self._now - self._viewed_at < wait:
            return
        view = View(points, self._since_view, np.zeros((0, 3)), None)
        frozen = np.array_equal(observation.image, self._image)
        if not frozen and (places := self._camera(observation)):
            strips = strips_of(observation, self._robot)
            view = view._replace(spots=strips.spots, likelihood=places.likelihood(observation, strips))
        self._note_heading(float(observation.odom[2]), distance)
        belief.add(view, self._has_looked_around)
        self._since_view, self._viewed_at, self._image = np.zeros(3), self._now, observation.image
        if belief.hypotheses:
            self._track = belief.hypotheses[0].track
        self._lookouts = np.zeros((0, 2))
        if belief.rivals and belief.fits:
            self._lookouts = lookouts(
                self._map, self._camera(observation), self._track.pose, belief.rivals[0].track.pose
            )
        if belief.is_sure:
            self._belief, self._good_at, self._challenged_at = None, self._now, self._now

    def _note_heading(self, yaw: float, distance: float) -> None:
        self._driven += distance
        if self._driven > _LOOK_AGAIN:
            self._sectors, self._driven = set(), 0.0
        half_view = self._robot.camera_fov / 2
        self._sectors |= {
            math.floor((yaw + side * half_view) / math.tau * _SECTORS) % _SECTORS for side in (-0.5, 0, 0.5)
        }
        self._has_looked_around |= len(self._sectors) == _SECTORS

    def _trouble(self, belief: Belief, observation: Observation) -> str:
        if not belief.fits:
            return "the scans match no place on the map"
        if not belief.rivals:
            return "it has not yet seen enough to be sure"
        if self._places and is_dark(observation.image):
            return "the camera shows nothing, and the lidar alone matches several places"
        return "several places on the map look like this one"

    def _estimate(self, trouble: str) -> Estimate:
        pose, covariance = self._track.pose, self._track.covariance + _MAP_ERROR
        rivals = self._belief.rivals if self._belief else []
        for rival in rivals:
            gap = np.append(rival.track.pose[:2] - pose[:2], between(pose, rival.track.pose)[2])
            covariance = covariance + np.outer(gap, gap) / (1 + len(rivals))
        return Estimate(pose_to_state(pose), trouble, covariance=covariance)
