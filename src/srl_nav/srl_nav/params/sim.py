"""Parameters that only a simulator reads."""

from typing import Annotated, Literal

from pydantic import Field, field_validator

from srl_nav.params.fields import Listed, Names, names_in
from srl_nav.yaml_file import Section

VARIATIONS = ("light", "tint", "background", "camera", "lidar", "wheels", "acceleration", "delay")


class SimParams(Section):
    """The simulated robot and its surroundings. No learner reads these."""

    lidar: Literal["ideal", "lds01", "lds02", "lds03"] = Field(
        "ideal", description="Report scans as Gazebo does, or with a real lidar's rate, sweep, range and gaps"
    )
    lidar_beams: int = Field(360, ge=40, le=4000, description="Beams that are cast for a scan")
    lidar_range: float = Field(8.0, ge=0.5, le=30.0, description="No echo comes from further away, m")
    lidar_dropout: float = Field(0.0, ge=0.0, le=1.0, description="Share of echoes lost, in runs of beams")
    image_scale: int = Field(
        1, ge=1, le=20, description="Raw images are 32x24 times this, and at least 128x96 for `low_things`"
    )
    light: float = Field(1.0, ge=0.0, le=5.0, description="Brightness; 0 is a covered camera")
    tint: Annotated[list[Annotated[float, Field(ge=0.0, le=5.0)]], Listed] = Field(
        [1.0, 1.0, 1.0], min_length=3, max_length=3, description="Gains of red, green and blue"
    )
    clutter: float = Field(
        0.0, ge=0.0, le=1.0, description="Strength of coloured patches in the background above the walls"
    )
    camera_pitch: float = Field(0.0, ge=-0.2, le=0.2, description="The camera is tilted up by this, rad")
    camera_yaw: float = Field(0.0, ge=-0.5, le=0.5, description="The camera is turned left by this, rad")
    wheel_noise: float = Field(0.03, ge=0.0, le=0.3, description="Sigma of each wheel's slip in a step")
    range_noise: float = Field(0.01, ge=0.0, le=0.5, description="Sigma of a range, m")
    pixel_noise: float = Field(0.007, ge=0.0, le=0.5, description="Sigma of a pixel, as a share of white")
    wheel_mismatch: float = Field(
        0.0, ge=-0.2, le=0.2, description="Share by which the right wheel is larger than odometry assumes"
    )
    odometry_scale: float = Field(1.0, ge=0.5, le=2.0, description="Reported wheel travel over true travel")
    heading: Literal["wheels", "gyro"] = Field("wheels", description="What odometry's heading follows")
    gyro_drift: float = Field(0.001, ge=-0.1, le=0.1, description="What a gyro reads at rest, rad/s")
    acceleration: float = Field(
        0.0, ge=0.0, le=100.0, description="Limit of each wheel's acceleration, m/s^2; 0 is none"
    )
    command_delay: float = Field(0.0, ge=0.0, le=2.0, description="From a command to the motors, s")
    randomise: Annotated[str, Names] = Field(
        "background", description=f"What varies in training: none, or any of {', '.join(VARIATIONS)}"
    )

    @property
    def scan_period(self) -> float:
        return {"lds02": 0.11, "lds03": 0.1}.get(self.lidar, 0.2)

    @field_validator("randomise")
    @classmethod
    def _known_variations(cls, value: str) -> str:
        if unknown := set(names_in(value)) - set(VARIATIONS):
            raise ValueError(f"{min(unknown):.60} is not one of {', '.join(VARIATIONS)}, or none")
        return value
