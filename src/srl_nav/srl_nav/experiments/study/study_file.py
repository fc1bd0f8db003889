"""The schema of a study file."""

from typing import Annotated, Any, Literal

from pydantic import Field

from srl_nav.sim.world_file import Point
from srl_nav.yaml_file import Section

MAX_RUNS = 2000


class Scoring(Section):
    """One more evaluation of each finished run."""

    sim: Literal["builtin", "gazebo"] = "builtin"
    set: dict[str, Any] = Field({})
    episodes: int = Field(200, ge=1, le=100_000)


class Variant(Section):
    world: str | None = None
    params: str | None = None
    goal: Point | None = None
    set: dict[str, Any] = Field({})
    encoder_from: str | None = None


class StudyFile(Section):
    model_config = Section.model_config | {"coerce_numbers_to_str": True}

    kind: Literal["turtlebot3", "offline", "toy"] = "turtlebot3"
    world: str | None = None
    bags: list[str] = Field([])
    params: str = "default"
    sim: Literal["builtin", "gazebo"] = "builtin"
    set: dict[str, Any] = Field({})
    seeds: (
        Annotated[int, Field(ge=1, le=MAX_RUNS)]
        | Annotated[list[Annotated[int, Field(ge=0, lt=2**31)]], Field(min_length=1)]
    ) = 3
    grid: dict[str, Annotated[list[Any], Field(min_length=1)]] = Field({})
    variants: dict[str, Variant] = Field({})
    score: dict[str, Scoring] = Field({})
