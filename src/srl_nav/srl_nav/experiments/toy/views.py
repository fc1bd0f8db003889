"""The tasks' 10x10 images, drawn finer and averaged down."""

import math

import cv2
import numpy as np

PIXELS = 10
ROOM, ROBOT_RADIUS = 45.0, 2.0
_FINE = 10  # samples across a pixel
_FIELD_OF_VIEW = math.radians(300)
_WALL_HALF_HEIGHT, _VERTICAL_VIEW = 8.0, math.radians(150)
_WALL_COLOURS = np.array([(220, 40, 40), (40, 180, 40), (40, 60, 220), (230, 210, 40)], float)
_FLOOR, _CEILING = np.array([110.0, 110, 110]), np.array([240.0, 240, 240])
_CAR_RADIUS = 0.06


def room_from_above(position: np.ndarray) -> np.ndarray:
    picture = np.full((PIXELS * _FINE, PIXELS * _FINE, 3), 235, np.uint8)
    _disc(picture, position / ROOM, ROBOT_RADIUS / ROOM, (20, 20, 20))
    return _reduced(picture)


def room_from_inside(position: np.ndarray, heading: float) -> np.ndarray:
    """A panorama: a wall fills more of a column the nearer it is."""
    columns = PIXELS * _FINE
    angles = heading + _FIELD_OF_VIEW * (0.5 - (np.arange(columns) + 0.5) / columns)
    facing = np.stack([np.cos(angles), np.sin(angles), -np.cos(angles), -np.sin(angles)])
    distances = np.append(ROOM - position, position)[:, None] / np.maximum(facing, 1e-9)
    half_rows = np.arctan(_WALL_HALF_HEIGHT / distances.min(axis=0)) / _VERTICAL_VIEW * PIXELS
    rows = np.arange(PIXELS)[:, None] + 0.5 - PIXELS / 2
    wall = np.clip(half_rows - np.abs(rows) + 0.5, 0, 1)[..., None]
    beyond = np.where(rows[..., None] < 0, _CEILING, _FLOOR)
    return _reduced((wall * _WALL_COLOURS[distances.argmin(axis=0)] + (1 - wall) * beyond).astype(np.uint8))


def slot_track(laps: np.ndarray) -> np.ndarray:
    """Two egg-shaped lanes, whose pointed end is half a lap from the start."""
    picture = np.full((PIXELS * _FINE, PIXELS * _FINE, 3), 90, np.uint8)
    for lap, size, colour in zip(laps, (0.42, 0.3), ((255, 0, 0), (0, 255, 0)), strict=True):
        cos, sin = math.cos(math.tau * lap), math.sin(math.tau * lap)
        _disc(picture, 0.5 + size * np.array([cos, sin * (0.8 + 0.3 * cos)]), _CAR_RADIUS, colour)
    return _reduced(picture)


def _disc(picture: np.ndarray, centre: np.ndarray, radius: float, colour: tuple[int, int, int]) -> None:
    """`centre` and `radius` are shares of the picture's side, with y upwards."""
    scale = 16 * len(picture)  # OpenCV takes sixteenths of a pixel with shift=4
    place = round(centre[0] * scale), round((1 - centre[1]) * scale)
    cv2.circle(picture, place, round(radius * scale), colour, -1, cv2.LINE_AA, 4)


def _reduced(picture: np.ndarray) -> np.ndarray:
    return cv2.resize(picture, (PIXELS, PIXELS), interpolation=cv2.INTER_AREA)
