"""The world file's schema, in metres and radians."""

import math
from collections.abc import Iterator
from typing import Annotated, Any

from PIL import ImageColor
from pydantic import BeforeValidator, Field, model_validator

from srl_nav.yaml_file import Section

MAX_SPAN = 150.0
MAX_ITEMS = 10_000
PATTERNS = ("boards", "tiles", "carpet", "stripes", "blotches")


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


class Look(Section):
    color: Colour = "lightgray"
    texture: str | None = None  # a file, or one of PATTERNS in `color`

    @property
    def picture(self) -> str | None:
        """The name under which a world keeps its picture."""
        return f"{self.texture} {self.color}" if self.texture in PATTERNS else self.texture


class Surface(Look):
    height: Length = 1.0


class Area(Section):
    size: tuple[Length, Length]
    at: Point
    yaw: float = 0.0


class Rug(Look, Area):
    pass


class Patch(Area):
    """Of sun or shadow."""

    light: float = Field(ge=0.0, le=5.0)


class Sun(Section):
    azimuth: float = 2.6
    elevation: float = Field(0.9, ge=0.2, le=math.pi / 2)
    shade: float = Field(0.6, ge=0.0, le=1.0)  # brightness where it does not reach

    @property
    def towards(self) -> tuple[float, float]:
        """How far its rays run for each metre that they fall."""
        run = 1 / math.tan(self.elevation)
        return run * math.cos(self.azimuth), run * math.sin(self.azimuth)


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
    floor_texture: str | None = None
    floor_repeat: float = Field(1.5, ge=0.05, le=MAX_SPAN)
    rugs: Annotated[list[Rug], NoneIsEmpty] = Field([], max_length=1000)
    patches: Annotated[list[Patch], NoneIsEmpty] = Field([], max_length=1000)
    sun: Sun | None = None
    background: Colour = "#c8c8c8"

    @property
    def floor_look(self) -> Look:
        return Look(color=self.floor, texture=self.floor_texture)

    def looks(self) -> Iterator[tuple[str, Look]]:
        """Each with the key of its texture."""
        yield "floor_texture", self.floor_look
        for group in ("walls", "obstacles", "rugs"):
            for index, look in enumerate(getattr(self, group)):
                yield f"{group}[{index}].texture", look
