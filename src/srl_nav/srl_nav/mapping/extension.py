"""Adds a later drive to a map. The frame stays, and where the two disagree the later one holds."""

import math
from dataclasses import replace

import numpy as np
from numba import njit

from srl_nav.geometry.poses import are_near, between, compose, from_frame
from srl_nav.mapping.map import Map
from srl_nav.mapping.occupancy import PASSES
from srl_nav.mapping.scan_matching import match_scan, thinned
from srl_nav.mapping.submap import overlap
from srl_nav.mapping.surfaces import add_to_fields, cast_ray, empty_fields
from srl_nav.sensing.rays import echoes

_ROUGH = np.diag([1 / 0.1**2, 1 / 0.1**2, 1 / 0.05**2])
_ON_OLD_GROUND = 0.6  # of a scan's echoes
_ELSEWHERE = 0.12  # m from the other map's surfaces
_SEEN_THROUGH = 5  # beams


def laid_onto(old: Map, new: Map) -> Map:
    """`new` is roughly in the old frame. Keyframes on new ground move with the last one on old ground."""
    poses, fits = new.poses.copy(), np.zeros(len(new.poses), bool)
    for key, rays in enumerate(new.scans):
        points = thinned(echoes(rays))
        poses[key] = match_scan(old.surfaces, points, new.poses[key], _ROUGH, 8)[0]
        fits[key] = len(points) > 10 and overlap(old.surfaces, points, poses[key]) > _ON_OLD_GROUND
    if not len(anchors := np.flatnonzero(fits & are_near(poses, new.poses))):
        return new
    # Several anchors, since the very last stands in the doorway and sees least of the old.
    before = np.searchsorted(anchors, np.arange(len(poses)))[:, None] - np.arange(1, 10)
    keys = anchors[np.clip(before, 0, len(anchors) - 1)]
    guesses = compose(poses[keys], between(new.poses[keys], new.poses[:, None]))
    carried = compose(new.poses, np.median(between(new.poses[:, None], guesses), axis=1))
    carried[anchors] = poses[anchors]
    return replace(new, poses=carried)


def extended(old: Map, new: Map) -> Map:
    """Both are in one frame."""

    def has_gone(points: np.ndarray) -> np.ndarray:
        cells = new.grid.index(points)
        passed = new.occupancy.sums[..., PASSES][cells] >= _SEEN_THROUGH
        return passed & (new.surfaces.clearance[cells] > _ELSEWHERE)

    points, (nearest, added) = new.surfaces.points, empty_fields(new.occupancy)
    is_added = old.surfaces.clearance[old.grid.index(points)] > _ELSEWHERE
    add_to_fields(points[is_added] - new.grid.origin, 0, nearest, added)
    scans = []
    for pose, rays in zip(old.poses, old.scans, strict=True):
        ends, lidar = from_frame(pose, rays[:, :2]), from_frame(pose, old.lidar)
        shares = _unblocked(added, lidar - new.grid.origin, ends - lidar)
        is_hit = (rays[:, 2] > 0) & (shares == 1) & ~has_gone(ends)
        cut = old.lidar + (rays[:, :2] - old.lidar) * shares[:, None]
        scans.append(np.column_stack([cut, is_hit]).astype(np.float32))
    edges, stays = new.edges.copy(), ~has_gone(old.given_surface)
    edges[:, :2] += len(old.poses)
    return replace(
        old,
        poses=np.concatenate([old.poses, new.poses]),
        scans=scans + new.scans,
        edges=np.concatenate([old.edges, edges]),
        calibration=new.calibration,
        given_surface=old.given_surface[stays],
        given_views=old.given_views[stays],
    )


@njit(cache=True)
def _unblocked(clearance: np.ndarray, start: np.ndarray, beams: np.ndarray) -> np.ndarray:
    """The share of each beam that is left if it stops short of the surfaces."""
    shares = np.ones(len(beams))
    for row in range(len(beams)):
        x, y = beams[row]
        length = math.hypot(x, y) + 1e-9
        met = cast_ray(clearance, start[0], start[1], x / length, y / length, length)
        if met < length:
            shares[row] = max(met - 0.1, 0.01) / length
    return shares
