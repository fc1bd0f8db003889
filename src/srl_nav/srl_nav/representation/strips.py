"""Cuts an image into upright strips, and finds by the scan which bit of surface each one shows."""

import math
from typing import NamedTuple

import numpy as np

from srl_nav.geometry.poses import compose, from_frame, to_frame
from srl_nav.params.schema import RobotParams
from srl_nav.sensing.image import IMAGE_HEIGHT, IMAGE_WIDTH
from srl_nav.sensing.observation import Observation
from srl_nav.sensing.rays import echoes

PATCH = 0.3  # m of surface that count as one place
STRIPS = 8
_FURTHEST = 3.5  # m; beyond, a strip is too few pixels high
_HEIGHTS = np.array([0.15, 0.25, 0.4])  # m; near the lidar's own, at which there surely is a surface
FEATURES = 3 * len(_HEIGHTS)


class Strips(NamedTuple):
    pixels: np.ndarray  # strip, row, RGB from 0 to 1
    depths: np.ndarray
    spots: np.ndarray  # in the robot's frame: x, y, and the direction that the surface faces


def strips_of(observation: Observation, robot: RobotParams) -> Strips:
    """Only those that show one unbroken surface."""
    assert observation.rays is not None
    points = to_frame(robot.camera, echoes(observation.rays))
    points = points[points[:, 0] > 0.05]
    slopes = points[:, 1] / points[:, 0]
    order = np.argsort(slopes)
    if len(points) < 2:
        return Strips(np.zeros((0, IMAGE_HEIGHT, 3), np.float32), np.zeros(0), np.zeros((0, 3)))
    edges = np.linspace(1, -1, STRIPS + 1) * math.tan(robot.camera_fov / 2)
    # Along a straight surface, the inverse of the depth is linear in the slope.
    depths = 1 / np.interp(edges, slopes[order], 1 / points[order, 0])
    measured = np.abs(edges[:, None] - slopes).min(axis=1) < 0.15
    corners = np.column_stack([depths, depths * edges])
    along, depth = np.diff(corners, axis=0), (depths[1:] + depths[:-1]) / 2
    whole = measured[1:] & measured[:-1] & (np.abs(along[:, 0]) < 0.25 * depth) & (depth < _FURTHEST)
    spots = np.column_stack([(corners[1:] + corners[:-1]) / 2, np.arctan2(-along[:, 0], along[:, 1])])
    spots = compose(robot.camera, spots)
    pixels = observation.image.reshape(IMAGE_HEIGHT, STRIPS, -1, 3).mean(axis=2, dtype=np.float32) / 255
    return Strips(pixels.transpose(1, 0, 2)[whole], depth[whole], spots[whole])


def features(
    pixels: np.ndarray, depths: np.ndarray, robot: RobotParams, tilt: np.ndarray | float = 0.0
) -> np.ndarray:
    """Each strip's colours at fixed heights, which do not change with distance. `tilt` is in rows."""
    focal = IMAGE_WIDTH / 2 / math.tan(robot.camera_fov / 2)
    rows = IMAGE_HEIGHT / 2 - 0.5 - focal * (_HEIGHTS - robot.camera_z) / depths[:, None] + tilt
    rows = np.clip(np.rint(rows), 0, IMAGE_HEIGHT - 1).astype(int)
    colours = pixels[np.arange(len(pixels))[:, None], rows].reshape(len(pixels), FEATURES)
    # Mostly relative to the mean, so that the amount of light matters little.
    mean = colours.mean(axis=1, keepdims=True)
    return (2 * (colours - mean) / (mean + 0.1) + 0.5 * np.log(mean + 0.1)).astype(np.float32)


def patches_at(poses: np.ndarray, spots: np.ndarray) -> np.ndarray:
    """For each pose and spot a number, which is the same for one side of one patch of surface."""
    cells = np.rint(from_frame(poses[:, None], spots) / PATCH).astype(np.int64) + 2**20
    sides = np.rint((poses[:, None, 2] + spots[:, 2]) / (np.pi / 2)).astype(np.int64) % 4
    return (cells[..., 0] * 2**21 + cells[..., 1]) * 4 + sides


def spots_of(patches: np.ndarray) -> np.ndarray:
    """The middle of each patch on the map, and the direction that it faces."""
    cells = np.column_stack(np.divmod(patches // 4, 2**21)) - 2**20
    return np.column_stack([PATCH * cells, patches % 4 * np.pi / 2])
