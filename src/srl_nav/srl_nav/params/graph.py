"""Parameters that only the ROS graph reads."""

from typing import Annotated, Literal

from pydantic import Field

from srl_nav.params.fields import Listed
from srl_nav.yaml_file import Section


class GraphParams(Section):
    """The ROS graph."""

    clock: Literal["real_time", "lockstep"] = Field(
        "real_time", description="Steps last the step interval, or the simulator waits for each command"
    )
    command_timeout: float = Field(
        0.7, ge=0.05, le=5.0, description="The guard drops a command whose scan is older than this, s"
    )
    wait_for_learner: bool = Field(
        True,
        description="In lockstep, simulated time waits between episodes for a live learner, so runs repeat",
    )
    episodes: int = Field(
        0,
        ge=0,
        le=100_000,
        description="In drive mode, score this many episodes and end; 0 drives until stopped",
    )
    goal: Annotated[list[float], Listed] = Field(
        [0.7, -0.7], min_length=2, max_length=2, description="With a tracker, the goal in the home frame, m"
    )
    reset: Literal["drive", "operator"] = Field(
        "drive", description="With a tracker, how the robot gets home after an episode"
    )


class GuardParams(Section):
    """The guard, in real time."""

    cmd_vel: Literal["auto", "twist", "twist_stamped"] = Field(
        "auto", description="The type that the motors take; `auto` is twist on Humble, twist_stamped on Jazzy"
    )
    silence: float = Field(0.3, ge=0.05, le=2.0, description="Stop after this long with no command, s")
    scan_timeout: float = Field(0.34, ge=0.05, le=2.0, description="Stop after this long with no new scan, s")
    delay: float = Field(0.15, ge=0.0, le=1.0, description="The longest from a command to the wheels, s")
    braking: float = Field(1.5, ge=0.1, le=100.0, description="The least that the wheels brake at, m/s^2")
    margin: float = Field(0.01, ge=0.0, le=0.3, description="Kept between robot.radius and every echo, m")
