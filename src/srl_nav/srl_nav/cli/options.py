"""Options that several commands share."""

from enum import Enum
from typing import Annotated, Any

import typer


class Place(str, Enum):
    fixed = "fixed"
    random = "random"


class Sim(str, Enum):
    builtin = "builtin"
    gazebo = "gazebo"


WORLD_HELP = "home, offices, small, large, l_shape, obstacle, realistic, boxes or a world file."
ParamsOption = Annotated[
    str, typer.Option("--params", help="default, classical, thesis, burger or a parameter file.")
]
SetOption = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change one parameter; may be repeated."),
]
SimOption = Annotated[Sim | None, typer.Option(help="The simulator; by default builtin.")]
NamespaceOption = Annotated[str, typer.Option(help="The graph's namespace.")]
SeedOption = Annotated[int | None, typer.Option(min=0, help="The same seed gives the same result.")]
StartOption = Annotated[Place | None, typer.Option(help="Start at the world's home pose, or anywhere.")]
GoalOption = Annotated[Place | None, typer.Option(help="Drive to the world's goal, or to anywhere.")]


def placements(start: Place | None, goal: Place | None) -> dict[str, Any]:
    return {key: place.value for key, place in (("task.start", start), ("task.goal", goal)) if place}


def seeded(seed: int | None) -> dict[str, Any]:
    return {} if seed is None else {"training.seed": seed}
