"""Finds where a stretch of driving began, when odometry cannot say: after a gap, or in another bag."""

import numpy as np
from sklearn.neighbors import NearestNeighbors

from srl_nav.geometry.poses import are_near
from srl_nav.mapping.occupancy import OccupancyGrid
from srl_nav.mapping.odometry import MatchedOdometry
from srl_nav.sensing.image import image_patches
from srl_nav.sensing.observation import Observation

_PROBES = 12
_PROBE_ROWS = 400  # probes come from the stretch's opening, as each is followed back to its first row
_GOOD_FIT = 0.7


def looks(observations: Observation, with_camera: bool = True, with_lidar: bool = True) -> np.ndarray:
    """Rows that lie close together for observations that look alike."""
    patches = image_patches(observations.image).reshape(len(observations.scan), -1)
    patches = patches / (patches.mean(axis=1, keepdims=True) + 0.05)
    return np.hstack([with_camera * patches, with_lidar * np.minimum(observations.scan, 3.5)])


def _probe_rows(length: int, count: int) -> np.ndarray:
    return np.unique(np.linspace(0, min(length, _PROBE_ROWS) - 1, count).astype(int))


class StartFinder:
    """Looks a stretch's views up among those whose poses are known."""

    def __init__(
        self, known: Observation, poses: np.ndarray, survey: OccupancyGrid, calibration: np.ndarray
    ) -> None:
        self._views = NearestNeighbors(n_neighbors=1).fit(looks(known))
        self._poses, self._survey, self._calibration = poses, survey, calibration

    def find(self, stretch: Observation) -> np.ndarray | None:
        """The pose of the stretch's first row, if its views agree on one place."""
        probes, estimates = _probe_rows(len(stretch.scan), _PROBES), []
        twins = self._views.kneighbors(looks(stretch.take(probes)), return_distance=False)[:, 0]
        for probe, twin in zip(probes, twins, strict=True):
            pose, fit = self._survey.settle(self._poses[twin], stretch.scan[probe])
            if fit >= _GOOD_FIT:
                estimates.append((probe, pose))
        return _agreed_start(stretch, estimates, len(probes), self._survey, self._calibration)


def _agreed_start(
    stretch: Observation,
    estimates: list[tuple[int, np.ndarray]],
    tried: int,
    survey: OccupancyGrid,
    calibration: np.ndarray,
) -> np.ndarray | None:
    """Follow each (row, pose) back to the first row, and take the start that most of them agree on."""
    starts = []
    for row, pose in estimates:
        odometry, fits = MatchedOdometry(pose, stretch.odom[row], calibration), []
        for earlier in range(row, -1, -1):
            odometry.advance(stretch.odom[earlier], stretch.scan[earlier], survey)
            fits.append(odometry.fit)
        if np.median(fits) >= _GOOD_FIT:
            starts.append(odometry.pose)
    if not starts:
        return None
    votes = are_near(np.array(starts)[:, None], np.array(starts)).sum(axis=1)
    # In a room whose corners look alike the votes split, and no start is better than a wrong one.
    decided = votes.max() >= 0.65 * len(starts) and votes.max() >= tried / 4
    return starts[votes.argmax()] if decided else None
