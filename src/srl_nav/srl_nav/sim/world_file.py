"""The world file's schema, in metres and radians."""

import math
from typing import Annotated, Any

from PIL import ImageColor
from pydantic import BeforeValidator, Field, model_validator

from srl_nav.yaml_file import Section

MAX_SPAN = 150.0
MAX_ITEMS = 10_000


def _colour(value: Any) -> str:
    if value is None:
        raise ValueError('empty; YAML reads # as a comment, so quote the colour: "#rrggbb"')
    if not isinstance(value, str):
        raise ValueError('expected a CSS colour name or "#rrggbb"')
    try:
        ImageColor.getrgb(value.strip())
    except ValueError:
        raise ValueError(f'{value!r:.60} is not a CSS colour name or "#rrggbb"') from None
    return value.strip()


Colour = Annotated[str, BeforeValidator(_colour)]
Coordinate = Annotated[float, Field(ge=-1000, le=1000)]
Length = Annotated[float, Field(ge=0.001, le=MAX_SPAN)]
Point = tuple[Coordinate, Coordinate]
NoneIsEmpty = BeforeValidator(lambda items: [] if items is None else items)


class Surface(Section):
    height: Length = 1.0
    color: Colour = "lightgray"
    texture: str | None = None


class Wall(Surface):
    start: Point = Field(alias="from")
    to: Point

    @model_validator(mode="after")
    def _has_length(self) -> "Wall":
        if math.dist(self.start, self.to) < 0.001:
            raise ValueError("`from` and `to` are the same point")
        return self


class Obstacle(Surface):
    box: tuple[Length, Length] | None = None
    cylinder: Length | None = None
    at: Point
    yaw: float = 0.0

    @model_validator(mode="after")
    def _has_one_shape(self) -> "Obstacle":
        if (self.box is None) == (self.cylinder is None):
            raise ValueError("needs either `box: [width, depth]` or `cylinder: radius`")
        return self


class WorldFile(Section):
    walls: list[Wall] = Field(min_length=1, max_length=MAX_ITEMS)
    obstacles: Annotated[list[Obstacle], NoneIsEmpty] = Field([], max_length=MAX_ITEMS)
    start: tuple[Coordinate, Coordinate, float] = (0.0, 0.0, 0.0)
    goal: Point | None = None
    people: int = Field(0, ge=0, le=100)
    floor: Colour = "#8c8c8c"
    background: Colour = "#c8c8c8"
