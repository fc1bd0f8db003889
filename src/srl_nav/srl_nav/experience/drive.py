"""Observations in the order of driving, in stretches of unbroken odometry."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from srl_nav.sensing.observation import Observation


class Drive(NamedTuple):
    observations: Observation
    stretch: np.ndarray  # which stretch each row belongs to, counting up from 0

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Drive":
        seen = Observation(arrays["image"], arrays["scan"], arrays["odom"], arrays.get("true_pose"))
        return cls(seen, arrays["stretch"])

    def arrays(self) -> dict[str, np.ndarray]:
        fields = self.observations._asdict().items()
        return {name: values for name, values in fields if values is not None} | {"stretch": self.stretch}

    def stretches(self) -> list[np.ndarray]:
        """The rows of each stretch."""
        return np.split(np.arange(len(self.stretch)), np.flatnonzero(np.diff(self.stretch)) + 1)

    def steps(self) -> np.ndarray:
        """The rows that the next row continues."""
        return np.flatnonzero(np.diff(self.stretch) == 0)


def held_out_rows(count: int) -> np.ndarray:
    """Every tenth stretch of the drive; single rows would be judged beside their trained neighbours."""
    return (np.arange(count) // min(25, count // 20)) % 10 == 9
