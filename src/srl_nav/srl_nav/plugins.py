"""Finds users' own priors, encoders and rewards.

Only a name that an installed package has registered is ever loaded, so no file can name code to run.
"""

from collections.abc import Callable
from functools import cache
from importlib.metadata import entry_points
from typing import Any, Literal

from srl_nav.errors import InputError


@cache
def load_plugin(kind: Literal["priors", "encoders", "rewards"], name: str, key: str) -> Callable[..., Any]:
    """`key` is the parameter that names it."""
    installed = entry_points(group=f"srl_nav.{kind}")
    if name not in installed.names:
        known = ", ".join(sorted(installed.names)) or "none"
        raise InputError(f"{key}: {name:.60} is not built in, and no package installs it; plug-ins: {known}")
    try:
        return installed[name].load()
    except (ImportError, AttributeError) as error:
        raise InputError(f"{key}: the plug-in {name} does not load: {error}") from None
