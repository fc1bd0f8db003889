"""Reduces a camera frame of any size to the encoder's."""

import numpy as np

from srl_nav.errors import InputError

IMAGE_HEIGHT, IMAGE_WIDTH = 24, 32
IMAGE_SHAPE = (IMAGE_HEIGHT, IMAGE_WIDTH, 3)
NO_IMAGE = np.zeros(IMAGE_SHAPE, np.uint8)
SMALL_CAMERA, OBSERVED_CAMERA = "camera/small", "camera/observed"  # our nodes' copies, to record and to view
# The floor view is the lower part of a frame 128 pixels wide, with its columns paired.
FLOOR_SHAPE, FLOOR_CENTRE, FLOOR_SCALE = (
    (56, 64, 3),
    8,
    4,
)  # the row of the optical axis; the frame over 32x24
PATCHES = 8  # a side: enough to tell one part of a room from another


def reduce_image(rgb: np.ndarray) -> np.ndarray:
    """Average an RGB frame down to 32x24."""
    import cv2  # here, since the guard shares this package and its computer has little memory

    if rgb.dtype != np.uint8 or rgb.ndim != 3 or rgb.shape[2] != 3 or not rgb.size:
        raise InputError(f"image: expected height x width x 3 of uint8, not {rgb.shape} of {rgb.dtype}")
    if rgb.shape == IMAGE_SHAPE:
        return rgb
    return cv2.resize(rgb, (IMAGE_WIDTH, IMAGE_HEIGHT), interpolation=cv2.INTER_AREA)


def floor_view(rgb: np.ndarray) -> np.ndarray | None:
    """None if the frame has too few pixels. What a wide frame lacks at the bottom is black."""
    import cv2

    (height, width, _), (rows, columns, _) = rgb.shape, FLOOR_SHAPE
    if width < columns or 2 * height < width:
        return None
    top, kept = round(height / 2 - FLOOR_CENTRE * width / (2 * columns)), round(rows * width / (2 * columns))
    part = np.pad(rgb[top : top + kept], ((0, max(0, top + kept - height)), (0, 0), (0, 0)))
    return cv2.resize(part, (columns, rows), interpolation=cv2.INTER_AREA)


def image_patches(images: np.ndarray) -> np.ndarray:
    """Mean colours from 0 to 1, on a coarse grid."""
    count, height, width, _ = images.shape
    blocks = images.reshape(count, PATCHES, height // PATCHES, PATCHES, width // PATCHES, 3)
    return blocks.mean(axis=(2, 4), dtype=np.float32) / 255


def is_dark(image: np.ndarray) -> bool:
    """Whether a reduced image shows nothing but noise: the camera is covered, or the light is off."""
    return bool(image[::4, ::4].max() < 20)
