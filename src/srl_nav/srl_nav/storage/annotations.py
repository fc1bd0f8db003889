"""`places.yaml`: what users mark on a map. Named places, patrols among them, and keep-out zones."""

import io
import math
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator, Field, PrivateAttr, model_validator
from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap

from srl_nav.errors import InputError
from srl_nav.storage.atomic import write_atomically
from srl_nav.yaml_file import MAX_BYTES, Section, parse_yaml, validate

FILE_NAME = "places.yaml"
_MOST = 1000
Coordinate = Annotated[float, Field(ge=-1e4, le=1e4)]
Name = Annotated[str, BeforeValidator(lambda name: str(name) if isinstance(name, int) else name)]  # room 101
_NoneIsEmpty = BeforeValidator(lambda entries: {} if entries is None else entries)
_Pose = Annotated[list[Coordinate], Field(min_length=2, max_length=3)]
_Stops = Annotated[list[Name], Field(min_length=1, max_length=_MOST)]
_Corners = Annotated[list[tuple[Coordinate, Coordinate]], Field(min_length=2, max_length=100)]


class Annotations(Section):
    places: Annotated[dict[Name, _Pose], _NoneIsEmpty] = Field({}, max_length=_MOST)
    patrols: Annotated[dict[Name, _Stops], _NoneIsEmpty] = Field({}, max_length=_MOST)
    keep_out: Annotated[dict[Name, _Corners], _NoneIsEmpty] = Field({}, max_length=100)
    _content: bytes = PrivateAttr(b"")

    @model_validator(mode="after")
    def _consistent(self) -> "Annotations":
        for name, pose in self.places.items():
            if len(pose) == 3 and abs(pose[2]) > 2 * math.pi + 0.01:
                raise ValueError(f"places.{name}: the heading is in radians, not {pose[2]:g}")
        for name, stops in self.patrols.items():
            if name in self.places:
                raise ValueError(f"patrols.{name}: a place has that name too")
            if unknown := [stop for stop in stops if stop not in self.places]:
                raise ValueError(f"patrols.{name}: there is no place named {unknown[0]}")
        for name, corners in self.keep_out.items():
            if max(math.dist(corners[0], corner) for corner in corners) > 300:
                raise ValueError(f"keep_out.{name}: it spans over 300 m; corners are in metres")
            if _crosses_itself(corners):
                raise ValueError(f"keep_out.{name}: its edges cross; list the corners in order round it")
        return self

    def __bool__(self) -> bool:
        return bool(self.places or self.keep_out)

    @classmethod
    def load(cls, path: Path) -> "Annotations":
        try:
            with path.open("rb") as file:
                return _parsed(file.read(MAX_BYTES + 1), path)
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from None

    def save(self, path: Path) -> None:
        """As it was read, with its comments."""
        write_atomically(path, self._content)

    def arrays(self) -> dict[str, np.ndarray]:
        """For a model's file that is on its way from one run to the next."""
        return {FILE_NAME: np.frombuffer(self._content, np.uint8)}

    def stops_of(self, name: str) -> list[list[float]]:
        """The one pose of a place, or those of a patrol."""
        if name not in self.places and name not in self.patrols:
            known = ", ".join([*self.places, *self.patrols]) or "none; add one with `srl-nav places add`"
            raise InputError(f"{name}: no such place or patrol; there are {known}")
        return [self.places[stop] for stop in self.patrols.get(name, [name])]


NO_ANNOTATIONS = Annotations()


def carried_by(arrays: Mapping[str, np.ndarray]) -> Annotations:
    return _parsed(arrays[FILE_NAME].tobytes(), Path(FILE_NAME)) if FILE_NAME in arrays else NO_ANNOTATIONS


@lru_cache(maxsize=1)  # a graph asks again and again
def _parsed(content: bytes, path: Path) -> Annotations:
    if len(content) > MAX_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_BYTES:,} bytes")
    values = parse_yaml(content, path)
    if not isinstance(values, dict | None):
        raise InputError(f"{path}: expected the keys places, patrols and keep_out")
    annotations = validate(Annotations, values or {}, path)
    annotations._content = content
    return annotations


def edit(path: Path, section: str, name: str, value: list[Any] | None) -> None:
    """Set an entry or, with None, remove it. The user's comments and order stay."""
    editor, text = YAML(), io.StringIO()
    editor.default_flow_style, editor.width = None, 110
    content = path.read_bytes() if path.exists() else b""
    if not _parsed(content, path).model_fields_set:
        content += b"\nplaces:\n"  # the editor drops comments that belong to no key
    document = editor.load(content.lstrip(b"\n"))
    entries = document[section] = document.get(section) or CommentedMap()
    entries.fa.set_block_style()
    key = next((key for key in entries if str(key) == name), name)
    if value is None:
        del entries[key]
    else:
        entries[key] = value
    editor.dump(document, text)
    _parsed(text.getvalue().encode(), path).save(path)


def _crosses_itself(corners: list[tuple[float, float]]) -> bool:
    """Such a zone would leave out part of what its corners span."""

    def side(a: tuple[float, float], b: tuple[float, float], c: tuple[float, float]) -> float:
        return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])

    edges = list(zip(corners, corners[1:] + corners[:1], strict=True))
    return any(
        side(a, b, c) * side(a, b, d) < 0 and side(c, d, a) * side(c, d, b) < 0
        for number, (a, b) in enumerate(edges)
        for c, d in edges[:number]
    )
