"""Parameters that only the ROS graph reads."""

from typing import Literal

from pydantic import Field

from srl_nav.yaml_file import Section


class GraphParams(Section):
    """The ROS graph."""

    clock: Literal["real_time", "lockstep"] = Field(
        "real_time", description="Steps last the step interval, or the simulator waits for each command"
    )
    command_timeout: float = Field(
        0.4, ge=0.05, le=5.0, description="The guard stops the robot when its command is older than this, s"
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
