"""Compiled loops over many robots, on every core."""

import math

import numpy as np
from numba import njit, prange

from srl_nav.sensing.image import IMAGE_HEIGHT, IMAGE_WIDTH
from srl_nav.sensing.scan import BEAMS, MAX_RANGE, MIN_RANGE
from srl_nav.sim.camera import render_camera
from srl_nav.sim.casting import cast_lidar
from srl_nav.sim.collision import follow_arc, sweep
from srl_nav.sim.ground import Ground


@njit(cache=True)
def drive_all(
    shapes: np.ndarray,
    radius: float,
    half_axle: float,
    poses: np.ndarray,
    odoms: np.ndarray,
    moves: np.ndarray,
    gains: np.ndarray,
) -> np.ndarray:
    """Make each (distance, turn), with a gain on each wheel. It updates the poses, and says who crashed."""
    crashed = np.zeros(len(poses), np.bool_)
    for index in range(len(poses)):
        (x, y, yaw), (wanted, wanted_turn) = poses[index], moves[index]
        left = (wanted - wanted_turn * half_axle) * gains[index, 0]
        right = (wanted + wanted_turn * half_axle) * gains[index, 1]
        distance, turn = (left + right) / 2, (right - left) / (2 * half_axle)
        share, crashed[index] = sweep(shapes, radius, x, y, yaw, distance, turn)
        poses[index] = follow_arc(x, y, yaw, share * distance, share * turn)
        x, y, yaw = odoms[index]
        odoms[index] = follow_arc(x, y, yaw, share * wanted, share * wanted_turn)
    return crashed


@njit(cache=True, parallel=True)
def sense_all(
    scene: tuple, poses: np.ndarray, mounts: tuple, looks: tuple, noises: tuple, offsets: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Images and scans, already reduced: only the 40 beams that an observation keeps are cast."""
    shapes, texels = scene
    camera_x, camera_z, fov, lidar_x, lidar_y, lidar_z = mounts
    backdrop, ground, gain, beams = looks
    pixel_noise, range_noise = noises
    picture, (left, bottom), per_metre, (sun_x, sun_y), shade = (
        ground  # a parallel loop takes no nested tuple
    )
    images = np.empty((len(poses), IMAGE_HEIGHT, IMAGE_WIDTH, 3), np.uint8)
    scans = np.empty((len(poses), BEAMS), np.float32)
    for index in prange(len(poses)):
        x, y, yaw = poses[index]
        cos, sin = math.cos(yaw), math.sin(yaw)
        camera, noise = (
            (x + camera_x * cos, y + camera_x * sin, camera_z, yaw, 0.0, fov),
            pixel_noise[offsets[index, 0] :],
        )
        floor = Ground(picture, (left, bottom), per_metre, (sun_x, sun_y), shade)
        images[index] = render_camera(
            shapes, texels, backdrop, floor, *camera, IMAGE_HEIGHT, IMAGE_WIDTH, gain, noise
        )
        lidar, noise = (
            (x + lidar_x * cos - lidar_y * sin, y + lidar_x * sin + lidar_y * cos, lidar_z, yaw),
            range_noise[offsets[index, 1] :],
        )
        ranges = cast_lidar(shapes, *lidar, beams, noise, MIN_RANGE, MAX_RANGE)
        for beam in range(BEAMS):
            scans[index, beam] = min(max(ranges[beam], MIN_RANGE), MAX_RANGE)
    return images, scans
