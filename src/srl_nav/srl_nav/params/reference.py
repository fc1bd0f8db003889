"""The schema as a flat list, for the nodes' declarations and the manual."""

from typing import Any, Literal, NamedTuple, get_args, get_origin

from srl_nav.params.schema import Params


class Entry(NamedTuple):
    key: str
    default: Any
    description: str
    limits: tuple[float, float] | None
    choices: tuple[str, ...]


def entries() -> list[Entry]:
    found = []
    for group, section in Params():
        for name, field in type(section).model_fields.items():
            bounds = [
                getattr(rule, side) for rule in field.metadata for side in ("ge", "le") if hasattr(rule, side)
            ]
            choices = get_args(field.annotation) if get_origin(field.annotation) is Literal else ()
            limits = (bounds[0], bounds[1]) if bounds else None
            found.append(Entry(f"{group}.{name}", field.default, field.description or "", limits, choices))
    return found
