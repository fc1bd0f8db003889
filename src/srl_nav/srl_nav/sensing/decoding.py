"""Camera messages' pixels as RGB."""

import cv2
import numpy as np

from srl_nav.errors import InputError
from srl_nav.sensing.image import IMAGE_HEIGHT

# Bytes in a pixel, and OpenCV's conversion. OpenCV names a Bayer pattern by its second row.
_ENCODINGS = {
    "rgb8": (3, None),
    "bgr8": (3, cv2.COLOR_BGR2RGB),
    "8UC3": (3, cv2.COLOR_BGR2RGB),
    "rgba8": (4, cv2.COLOR_RGBA2RGB),
    "bgra8": (4, cv2.COLOR_BGRA2RGB),
    "mono8": (1, cv2.COLOR_GRAY2RGB),
    "8UC1": (1, cv2.COLOR_GRAY2RGB),
    "yuv422": (2, cv2.COLOR_YUV2RGB_UYVY),
    "uyvy": (2, cv2.COLOR_YUV2RGB_UYVY),
    "yuv422_yuy2": (2, cv2.COLOR_YUV2RGB_YUY2),
    "yuyv": (2, cv2.COLOR_YUV2RGB_YUY2),
    "bayer_rggb8": (1, cv2.COLOR_BayerBG2RGB),
    "bayer_bggr8": (1, cv2.COLOR_BayerRG2RGB),
    "bayer_gbrg8": (1, cv2.COLOR_BayerGR2RGB),
    "bayer_grbg8": (1, cv2.COLOR_BayerGB2RGB),
}
_PLANAR = {"nv21": cv2.COLOR_YUV2RGB_NV21, "nv12": cv2.COLOR_YUV2RGB_NV12}
_SIXTEEN_BIT = {"mono16": "mono8", "rgb16": "rgb8", "bgr16": "bgr8"}


def is_camera_encoding(encoding: str) -> bool:
    """False for depth images."""
    return encoding in _ENCODINGS or encoding in _PLANAR or encoding in _SIXTEEN_BIT


def decode_raw(
    data: np.ndarray, height: int, width: int, step: int, encoding: str, big_endian: bool
) -> np.ndarray:
    """From the fields of a `sensor_msgs/Image`."""
    if not is_camera_encoding(encoding):
        raise InputError(f"image: the encoding {encoding!r:.40} is not a camera's colour or grey")
    try:
        if encoding in _PLANAR:
            return cv2.cvtColor(data.reshape(-1, step)[: height * 3 // 2, :width], _PLANAR[encoding])
        rows = data[: height * step].reshape(height, step)
        if encoding in _SIXTEEN_BIT:
            rows, encoding = rows[:, int(not big_endian) :: 2], _SIXTEEN_BIT[encoding]
        size, conversion = _ENCODINGS[encoding]
        pixels = np.ascontiguousarray(rows[:, : width * size]).reshape(height, width, size)
        return pixels if conversion is None else cv2.cvtColor(pixels, conversion)
    except (ValueError, cv2.error):
        raise InputError(f"image: {len(data)} bytes do not make {width}x{height} {encoding}") from None


def decode_compressed(data: np.ndarray, format_name: str) -> np.ndarray:
    """From the fields of a `sensor_msgs/CompressedImage`."""
    # A JPEG decodes several times faster at a quarter of its size, which is still far more than is kept.
    pixels = cv2.imdecode(data, cv2.IMREAD_REDUCED_COLOR_4) if data[:2].tobytes() == b"\xff\xd8" else None
    if len(data) and (pixels is None or len(pixels) < 4 * IMAGE_HEIGHT):
        pixels = cv2.imdecode(data, cv2.IMREAD_COLOR)
    if pixels is None:
        raise InputError("image: not a readable JPEG or PNG")
    # image_transport names the channel order that it handed to OpenCV's encoder.
    return pixels if format_name.endswith("compressed rgb8") else cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB)
