"""Where the robot last stood, kept on disk as a hint for the next launch."""

import json
from contextlib import suppress

import numpy as np

from srl_nav.geometry.poses import between
from srl_nav.storage.keys import ros_home

_WORTH_SAVING = 0.03  # m or rad
_EVERY = 1.0  # s


class LastPose:
    """It is only a hint, so a file that cannot be read or written is done without."""

    def __init__(self, namespace: str, model_id: str) -> None:
        self._file = ros_home() / f"srl_nav_last_pose{namespace.rstrip('/').replace('/', '.')}.json"
        self._model_id, self._saved_at = model_id, -np.inf
        self.pose: np.ndarray | None = None
        with suppress(OSError, ValueError, KeyError, TypeError):
            pose = np.array(json.loads(self._file.read_bytes())[model_id], float).reshape(3)
            self.pose = pose if np.abs(pose).max() < 1e4 else None

    def note(self, pose: np.ndarray, now: float) -> None:
        has_moved = self.pose is None or np.abs(between(self.pose, pose)).max() > _WORTH_SAVING
        if has_moved and now - self._saved_at > _EVERY:
            self.pose, self._saved_at = pose, now
            with suppress(OSError):  # with no fsync, which would hold the next state up
                self._file.write_text(json.dumps({self._model_id: pose.tolist()}))
