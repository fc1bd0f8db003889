"""Finds users' own priors, encoders and rewards.

Only a name that an installed package has registered is ever loaded, so no file can name code to run.
"""

from collections.abc import Callable, Iterable
from functools import cache
from importlib.metadata import entry_points
from typing import Any, Literal

from srl_nav.errors import InputError
from srl_nav.params.priors import SHIPPED_PRIORS, THESIS, Choice

Kind = Literal["priors", "encoders", "rewards"]


def plugin_names(kind: Kind) -> set[str]:
    return entry_points(group=f"srl_nav.{kind}").names


def require_plugin(kind: Kind, name: str, key: str) -> None:
    """`key` is the parameter that names it."""
    if name not in plugin_names(kind):
        known = ", ".join(sorted(plugin_names(kind))) or "none"
        raise InputError(f"{key}: {name:.60} is not built in, and no package installs it; plug-ins: {known}")


def require_priors(choices: Iterable[Choice]) -> None:
    for choice in choices:
        if choice.name not in (THESIS, *SHIPPED_PRIORS):
            require_plugin("priors", choice.name, choice.key)


@cache
def load_plugin(kind: Kind, name: str, key: str) -> Callable[..., Any]:
    require_plugin(kind, name, key)
    try:
        return entry_points(group=f"srl_nav.{kind}")[name].load()
    except (ImportError, AttributeError) as error:
        raise InputError(f"{key}: the plug-in {name} does not load: {error}") from None
