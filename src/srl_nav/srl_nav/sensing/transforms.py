"""A robot's tf tree, and the mountings of its sensors."""

import math
from typing import Any

import numpy as np

from srl_nav.errors import InputError
from srl_nav.params.schema import RobotParams
from srl_nav.yaml_file import validate

_BASES = ("base_footprint", "base_link")
_LEVEL = math.cos(0.2)


class Transforms:
    def __init__(self) -> None:
        self._links: dict[str, tuple[str, np.ndarray]] = {}  # by child

    def add(self, link: Any) -> None:
        """A `geometry_msgs/TransformStamped`."""
        self._links[link.child_frame_id.lstrip("/")] = (
            link.header.frame_id.lstrip("/"),
            _matrix(link.transform),
        )

    def seen_from(self, base: str, frame: str) -> np.ndarray | None:
        above, from_base = self.ancestors(frame), self.ancestors(base)
        shared = next((name for name in above if name in from_base), None)
        return np.linalg.inv(from_base[shared]) @ above[shared] if shared else None

    def mounting(self, frame: str, base: str = "") -> np.ndarray | None:
        """A frame as seen from `base` or, failing that, from a frame of a base's usual name."""
        if base and (mount := self.seen_from(base, frame)) is not None:
            return mount
        above = self.ancestors(frame)
        return next((above[name] for name in reversed(above) if name.rpartition("/")[2] in _BASES), None)

    def with_lidar(self, robot: RobotParams, frame: str, base: str = "") -> RobotParams:
        """The robot with its lidar where tf has it, if it does."""
        if (mount := self.mounting(frame, base)) is None:
            return robot
        if not abs(mount[2, 2]) > _LEVEL:
            raise InputError(f"tf has the lidar's frame, {frame}, tilted; it must scan level with the floor")
        values = {
            "lidar_x": round(mount[0, 3], 6),
            "lidar_y": round(mount[1, 3], 6),
            "lidar_yaw": round(math.atan2(mount[1, 0], mount[0, 0]), 6),
            "lidar_upside_down": bool(mount[2, 2] < 0),
        }
        return validate(RobotParams, robot.model_dump() | values, f"tf of {frame}")

    def with_camera(self, robot: RobotParams, frame: str, base: str = "") -> RobotParams:
        """An image's frame should look along z, with y down. Many look along x, with z up."""
        if (mount := self.mounting(frame, base)) is None:
            return robot
        is_optical = abs(mount[2, 1]) > abs(mount[2, 2])
        ahead, up = (mount[:, 2], -mount[2, 1]) if is_optical else (mount[:, 0], mount[2, 2])
        values = {
            "camera_x": round(mount[0, 3], 6),
            "camera_y": round(mount[1, 3], 6),
            "camera_z": round(mount[2, 3], 6) if mount[2, 3] > 0.01 else robot.camera_z,
            "camera_yaw": round(math.atan2(ahead[1], ahead[0]), 6),
            "camera_upside_down": bool(up < 0),
        }
        return validate(RobotParams, robot.model_dump() | values, f"tf of {frame}")

    def ancestors(self, frame: str) -> dict[str, np.ndarray]:
        """The frame as seen from itself, and from each one above it."""
        frame = frame.lstrip("/")
        chain = {frame: np.eye(4)}
        while frame in self._links and self._links[frame][0] not in chain:
            parent, link = self._links[frame]
            chain[parent], frame = link @ chain[frame], parent
        return chain


def _matrix(transform: Any) -> np.ndarray:
    q, t, matrix = transform.rotation, transform.translation, np.eye(4)
    cross = np.array([[0, -q.z, q.y], [q.z, 0, -q.x], [-q.y, q.x, 0]])
    matrix[:3, :3] += 2 * (q.w * cross + cross @ cross) / (q.x**2 + q.y**2 + q.z**2 + q.w**2 or 1.0)
    matrix[:3, 3] = t.x, t.y, t.z
    return matrix
