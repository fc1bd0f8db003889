"""Field types that read values as people type them."""

from typing import Any

from pydantic import BeforeValidator


def _as_list(value: Any) -> Any:
    """Let `camera,lidar` and a lone `128` stand for lists."""
    if isinstance(value, str):
        return [item.strip() for item in value.split(",")]
    return [value] if isinstance(value, int | float) else value


def _as_names(value: Any) -> Any:
    if value is None or isinstance(value, str | list):
        names = [str(name) for name in _as_list(value or "") if name not in ("", "none")]
        return ",".join(names) or "none"
    return value


def names_in(value: str) -> list[str]:
    return [] if value == "none" else value.split(",")


Listed = BeforeValidator(_as_list)
# A list that may be empty is kept as text, since ROS cannot tell the type of an empty list.
Names = BeforeValidator(_as_names)
