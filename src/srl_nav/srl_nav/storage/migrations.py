"""Brings what an earlier release stored up to today's format, in memory. The files stay as they are."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from srl_nav.errors import InputError
from srl_nav.params.loading import from_flat, to_flat
from srl_nav.params.schema import Params

FORMAT_VERSION = 2
SHIPPED_POLICY = Path(__file__).parents[1] / "data" / "policy" / "turtlebot3.npz"
SHIPPED_FLOOR = SHIPPED_POLICY.with_name("floor.npz")
_MAX_CELLS = 4000

# What format 1 runs get for the keys that came later. It is not the schema's default, which may change.
_ADDED_IN_2 = {
    "navigation.margin": 0.02,
    "navigation.low_things": False,
    "navigation.latency": 0.1,
    "navigation.patience": 20.0,
    "navigation.search_time": 60.0,
    "representation.priors": "thesis",
    "representation.sequence": 8,
    "policy.offline_updates": 5000,
    "robot.lidar_y": 0.0,
    "robot.lidar_yaw": 0.0,
    "robot.lidar_upside_down": False,
    "robot.lidar_sweep": "auto",
    "robot.camera_y": 0.0,
    "robot.camera_yaw": 0.0,
    "robot.camera_upside_down": False,
    "sim.heading": "wheels",
    "sim.gyro_drift": 0.001,
    "task.frame": "home",
    "practice.policy": "shipped",
    "guard.delay": 0.15,
    "guard.braking": 1.5,
}
_BURGER_IN_1 = {"robot.wheel_separation": 0.16, "robot.max_speed": 0.22}  # faster than its servos turn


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
    if version == 1 and all(values.get(key) == value for key, value in _BURGER_IN_1.items()):
        values = {**values, "robot.max_speed": 0.209}
    params = from_flat(values, source)
    if missing := to_flat(params).keys() - values.keys():
        raise InputError(f"{source}: {min(missing)}: missing")
    return params


def stored_arrays(arrays: Mapping[str, np.ndarray], params: Params, version: int) -> dict[str, np.ndarray]:
    """A model's arrays."""
    if version > 1:
        return dict(arrays)
    named = _named(arrays, params)
    if params.recipe == "default" and "q.out.kernel" in named:  # its own network saw only 40 beams
        named = {name: array for name, array in named.items() if not name.startswith("q.")} | shipped_policy()
    return _with_map(named) if "room.sums" in named else named


def stored_variable(array: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """For Adam's count of steps, a format 1 checkpoint has the powers of its two decays."""
    if shape == () and array.shape == (2,):
        return np.array(round(np.log(max(float(array[1]), 1e-30)) / np.log(0.999)))
    return array


def shipped_policy() -> dict[str, np.ndarray]:
    """The arrays of the file that `train-policy` wrote. Its parameters are only a record."""
    with np.load(SHIPPED_POLICY) as arrays:
        return {name: arrays[name] for name in arrays if name.startswith("q.")}


def _with_map(arrays: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """A format 1 room model kept no keyframes, so its surfaces and floor become the map's given part."""
    sums, origin = arrays.pop("room.sums"), arrays.pop("room.origin")
    if max(sums.shape) > _MAX_CELLS:
        raise ValueError(f"its grid is over {_MAX_CELLS:,} cells a side, the limit")
    hits, passes = sums[..., 0], sums[..., 6]
    most_nearby = sliding_window_view(np.pad(hits, 1), (3, 3)).max(axis=(2, 3))
    surface = sums[(hits > 0.1 * passes) & (hits >= 0.08 * most_nearby)]
    result = {
        "map.given_surface": origin + surface[:, 1:3] / surface[:, :1],
        "map.given_views": np.zeros((len(surface), 2)),
        "map.given_floor": origin + 0.05 * np.argwhere(passes > 0),
        "map.calibration": arrays.pop("calibration", np.eye(2)),
        "map.poses": np.zeros((0, 3)),
        "map.edges": np.zeros((0, 14)),
        "map.rays": np.zeros((0, 3), np.float32),
        "map.ray_counts": np.zeros(0, np.int32),
    }
    return result | {name.replace("encoder.", "regressor."): array for name, array in arrays.items()}


def _named(arrays: Mapping[str, np.ndarray], params: Params) -> dict[str, np.ndarray]:
    """Format 1 numbered the weights, in the order in which Keras 3.12 listed them."""
    hidden = params.practice.hidden if params.recipe == "default" else params.policy.hidden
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
