"""Where to go to tell two poses apart."""

import numpy as np

from srl_nav.geometry.poses import between, compose, from_frame
from srl_nav.mapping.map import Map
from srl_nav.representation.place_encoder import Places

_DIFFERENT = 0.3  # m from any surface
_STAND_OFF = 0.8  # m
_MOST = 40


def lookouts(place: Map, places: Places | None, pose: np.ndarray, rival: np.ndarray) -> np.ndarray:
    """Points on the map, near `pose`, from which the robot would see something else if it were at `rival`."""
    surfaces, shift = place.surfaces, compose(rival, between(pose, np.zeros(3)))
    differs = surfaces.clearance[place.grid.index(from_frame(shift, surfaces.points))] > _DIFFERENT
    points, facing = surfaces.points[differs], surfaces.facing[differs]
    towards = (pose[:2] - points) / (np.linalg.norm(pose[:2] - points, axis=1, keepdims=True) + 1e-6)
    points = points + _STAND_OFF * np.where(facing.any(axis=1, keepdims=True), facing, towards)
    if places:
        points = np.concatenate([points, compose(places.differences(shift), (_STAND_OFF, 0.0, 0.0))[:, :2]])
    points = points[np.unique(np.rint(points / 0.5) @ (1e5, 1.0), return_index=True)[1]]
    return points[np.argsort(np.hypot(*(points - pose[:2]).T), kind="stable")[:_MOST]].astype(np.float32)
