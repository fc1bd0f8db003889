"""Reduces a camera frame of any size to the encoder's."""

import cv2
import numpy as np

from srl_nav.errors import InputError

IMAGE_HEIGHT, IMAGE_WIDTH = 24, 32
IMAGE_SHAPE = (IMAGE_HEIGHT, IMAGE_WIDTH, 3)


def reduce_image(rgb: np.ndarray) -> np.ndarray:
    """Average an RGB frame down to 32x24."""
    if rgb.dtype != np.uint8 or rgb.ndim != 3 or rgb.shape[2] != 3 or not rgb.size:
        raise InputError(f"image: expected height x width x 3 of uint8, not {rgb.shape} of {rgb.dtype}")
    return cv2.resize(rgb, (IMAGE_WIDTH, IMAGE_HEIGHT), interpolation=cv2.INTER_AREA)
