"""Observations in the order of driving, in stretches of unbroken odometry."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from srl_nav.params.schema import RobotParams
from srl_nav.sensing.observation import FloorView, Observation

_FLOOR = "floor_rows", "floor_pixels", "floor_odom"
_FLOOR_ROWS = 400  # those that keep their floor views, for calibrating the camera


class Drive(NamedTuple):
    observations: list[Observation]
    stretch: np.ndarray  # which stretch each row belongs to, counting up from 0
    # Only a drive from bags has these.
    robot: RobotParams | None = None
    names: tuple[str, ...] = ()  # of each stretch's bag
    share_read: float = 1.0  # of the scans

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Drive":
        """A format 1 drive has no rays and no stamps."""
        batch, count = (
            Observation(arrays["image"], arrays["scan"], arrays["odom"], arrays.get("true_pose")),
            len(arrays["scan"]),
        )
        rays = np.split(
            arrays.get("rays", np.zeros(0)), np.cumsum(arrays.get("ray_counts", np.zeros(count, int)))
        )
        stamps = arrays.get("stamp", 0.6 * np.arange(count)).tolist()
        seen = [
            batch.take(row)._replace(rays=rays[row] if len(rays[row]) else None, stamp=stamps[row])
            for row in range(count)
        ]
        for row, *view in zip(*(arrays.get(name, []) for name in _FLOOR), strict=True):
            seen[row] = seen[row]._replace(floor=FloorView(*view))
        return cls(seen, arrays["stretch"])

    def arrays(self) -> dict[str, np.ndarray]:
        fields = Observation.stack(self.observations)._asdict().items()
        rays = [
            np.zeros((0, 3), np.float32) if each.rays is None else each.rays for each in self.observations
        ]
        views = [(row, *each.floor) for row, each in enumerate(self.observations) if each.floor]
        floor = dict(zip(_FLOOR, map(np.array, zip(*views, strict=True)), strict=False))
        return (
            {name: values for name, values in fields if values is not None}
            | floor
            | {
                "stretch": self.stretch,
                "stamp": np.array([each.stamp for each in self.observations]),
                "rays": np.concatenate(rays),
                "ray_counts": np.array([len(each) for each in rays]),
            }
        )

    def stretches(self) -> list[np.ndarray]:
        """The rows of each stretch."""
        return np.split(np.arange(len(self.stretch)), np.flatnonzero(np.diff(self.stretch)) + 1)


def as_kept(observation: Observation, row: int) -> Observation:
    return observation if row < _FLOOR_ROWS else observation._replace(floor=None)


def held_out_rows(count: int, longest: int = 25) -> np.ndarray:
    """Every tenth stretch of the drive; single rows would be judged beside their trained neighbours."""
    return (np.arange(count) // min(longest, count // 20)) % 10 == 9
