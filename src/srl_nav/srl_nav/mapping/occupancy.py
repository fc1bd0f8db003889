"""The robot's own scans, laid down at the poses where it believes that it took them."""

from collections.abc import Mapping

import numpy as np
from scipy import ndimage

from srl_nav.errors import FitError
from srl_nav.geometry.grid import Grid
from srl_nav.geometry.poses import from_frame, wrap
from srl_nav.mapping.scan_matching import CELL, HITS, PASSES, X, Y, add_scan, is_surface, match_scan
from srl_nav.sensing.scan import BEAM_DIRECTIONS, MAX_RANGE, scan_points

MAX_REACH = 25.0  # m from home
_PADDING = 8  # cells kept around what has been seen
_TRUSTED_OPEN_RANGE = 1.5  # a beam with no echo may just have lost it, so it clears little


class OccupancyGrid:
    """Sums of scan points on a grid in the home frame, which grows with the drive."""

    def __init__(self, lidar_x: float) -> None:
        self.lidar_x = lidar_x
        self.origin = np.zeros(2)
        self.sums = np.zeros((1, 1, 7))
        self._scans = 0

    @property
    def grid(self) -> Grid:
        return Grid(self.origin, CELL, (self.sums.shape[0], self.sums.shape[1]))

    def add(self, pose: np.ndarray, scan: np.ndarray) -> None:
        points = scan_points(scan, self.lidar_x)
        is_hit = np.isfinite(points[:, 0])
        points[~is_hit] = _TRUSTED_OPEN_RANGE * BEAM_DIRECTIONS[~is_hit]
        if self._scans < 3:
            filled = _along_straight_runs(scan_points(scan, self.lidar_x))
            points, is_hit = np.concatenate([points, filled]), np.append(is_hit, np.ones(len(filled), bool))
        self._scans += 1
        placed = from_frame(pose, np.concatenate([[(self.lidar_x, 0.0)], points]))
        self._grow_to_hold(placed)
        add_scan(self.sums, placed[0] - self.origin, placed[1:] - self.origin, is_hit)

    def match(
        self, guess: np.ndarray, scan: np.ndarray, sigma: np.ndarray, rounds: int
    ) -> tuple[np.ndarray, float]:
        """The pose near `guess` that best explains a scan, and the share of its echoes that it explains."""
        points, shift = scan_points(scan, self.lidar_x), np.append(self.origin, 0.0)
        pose, fit = match_scan(self.sums, points[np.isfinite(points[:, 0])], guess - shift, sigma, rounds)
        pose[2] = wrap(pose[2])
        return pose + shift, fit

    def settle(self, guess: np.ndarray, scan: np.ndarray) -> tuple[np.ndarray, float]:
        """`match` from a rough guess."""
        return self.match(guess, scan, np.array([0.2, 0.2, 0.2]), rounds=9)

    def surface(self) -> tuple[np.ndarray, np.ndarray]:
        """The cells that hold a surface, and the mean of the hits in each."""
        hits = self.sums[..., HITS]
        # Range noise spills a few hits into the cells beside a surface, which would thicken it.
        spilled = hits < 0.08 * ndimage.maximum_filter(hits, 3)
        cells = np.argwhere(is_surface(hits, self.sums[..., PASSES]) & ~spilled)
        found = self.sums[tuple(cells.T)]
        return cells, self.origin + found[:, [X, Y]] / found[:, [HITS]]

    def arrays(self) -> dict[str, np.ndarray]:
        return {"room.origin": self.origin, "room.sums": self.sums}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], lidar_x: float) -> "OccupancyGrid":
        survey, sums = cls(lidar_x), np.array(arrays["room.sums"], float)
        # The compiled code trusts the shape, and that no hit lies on the rim.
        if (
            sums.ndim != 3
            or sums.shape[2] != 7
            or sums[[0, -1], :, HITS].any()
            or sums[:, [0, -1], HITS].any()
        ):
            raise ValueError("room.sums is malformed")
        survey.origin, survey.sums = np.array(arrays["room.origin"], float).reshape(2), sums
        return survey

    def _grow_to_hold(self, points: np.ndarray) -> None:
        cells = np.rint((points - self.origin) / CELL).astype(int)
        before = np.maximum(_PADDING - cells.min(axis=0), 0)
        after = np.maximum(cells.max(axis=0) + _PADDING + 1 - self.sums.shape[:2], 0)
        if not (before.any() or after.any()):
            return
        if np.abs(points).max() > MAX_REACH + MAX_RANGE:
            raise FitError(f"the drive leads over {MAX_REACH:.0f} m from home, past the limit for one room")
        sums = np.pad(self.sums, [*zip(before, after, strict=True), (0, 0)])
        dx, dy = before * CELL
        hits, x, y = sums[..., HITS].copy(), sums[..., X].copy(), sums[..., Y].copy()
        shifts = [dx * hits, dy * hits, 2 * dx * x + dx * dx * hits]  # the sums are relative to the origin
        shifts += [dx * y + dy * x + dx * dy * hits, 2 * dy * y + dy * dy * hits]
        sums[..., X:PASSES] += np.stack(shifts, axis=-1)
        self.origin, self.sums = self.origin - (dx, dy), sums


def _along_straight_runs(points: np.ndarray) -> np.ndarray:
    """Points between neighbouring echoes that lie on one line: 40 alone are too sparse to match against."""
    before, after = np.roll(points, 1, axis=0) - points, np.roll(points, -1, axis=0) - points
    bend = np.abs(before[:, 0] * after[:, 1] - before[:, 1] * after[:, 0])
    span = np.linalg.norm(after - before, axis=1)
    straight = (bend < 0.025 * span) & (span < 1.5)
    filled = [np.zeros((0, 2))]
    for beam in np.flatnonzero(straight | np.roll(straight, -1)):
        count = int(np.linalg.norm(after[beam]) / 0.025) + 2
        filled.append(points[beam] + np.linspace(0, 1, count)[1:-1, None] * after[beam])
    return np.concatenate(filled)
