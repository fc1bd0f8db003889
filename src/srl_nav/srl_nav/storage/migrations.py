"""Brings what an earlier release stored up to today's format, in memory. The files stay as they are."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from srl_nav.errors import InputError
from srl_nav.params.loading import from_flat, to_flat
from srl_nav.params.schema import Params

FORMAT_VERSION = 2

# What format 1 runs get for the keys that came later. It is not the schema's default, which may change.
_ADDED_IN_2: dict[str, Any] = {}


def known_version(header: Any, source: str | Path) -> int:
    version = header.get("format_version") if isinstance(header, dict) else None
    if not isinstance(version, int) or version < 1:
        raise InputError(f"{source}: format_version: missing")
    if version > FORMAT_VERSION:
        raise InputError(
            f"{source}: format_version: {version} is newer than {FORMAT_VERSION}; upgrade srl_nav"
        )
    return version


def stored_params(values: Mapping[str, Any], version: int, source: str | Path) -> Params:
    """Every value comes from the file or from a migration, so a new default changes no stored agent."""
    values = _ADDED_IN_2 | dict(values) if version == 1 else values
    params = from_flat(values, source)
    if missing := to_flat(params).keys() - values.keys():
        raise InputError(f"{source}: {min(missing)}: missing")
    return params


def stored_arrays(arrays: Mapping[str, np.ndarray], params: Params, version: int) -> dict[str, np.ndarray]:
    """A model's arrays."""
    return _named(arrays, params) if version == 1 else dict(arrays)


def _named(arrays: Mapping[str, np.ndarray], params: Params) -> dict[str, np.ndarray]:
    """Format 1 numbered the weights, in the order in which Keras 3.12 listed them."""
    hidden = params.practice.hidden if params.practises else params.policy.hidden
    layers = {"encoder": _encoder_layers(params), "q": [*(f"hidden{n}" for n in range(len(hidden))), "out"]}
    names: dict[str, str] = {}
    for network, order in layers.items():
        weights = [f"{layer}.{weight}" for layer in order for weight in _weights_in(layer)]
        names |= {f"{network}.{number}": f"{network}.{name}" for number, name in enumerate(weights)}
    return {names.get(name, name): array for name, array in arrays.items()}


def _weights_in(layer: str) -> tuple[str, ...]:
    return (
        ("gamma", "beta", "moving_mean", "moving_variance") if layer == "camera_norm" else ("kernel", "bias")
    )


def _encoder_layers(params: Params) -> list[str]:
    settings = params.representation
    if settings.method == "pca":
        return ["out"]
    if settings.method == "motion":
        order = "camera lidar hidden0 hidden1 out"
    elif settings.network == "thesis":
        order = "camera_conv0 camera_norm camera_conv1 lidar_conv camera_hidden camera_out lidar_out out"
    else:
        return []  # a plug-in's layers have no names that we know
    unused = tuple({"camera", "lidar"} - set(settings.sensors))
    return [layer for layer in order.split() if not layer.startswith(unused)]
