"""Domain randomisation: the conditions that training may meet, drawn around the configured ones."""

from typing import Any

import numpy as np

from srl_nav.params.fields import names_in
from srl_nav.params.sim import SimParams

REDRAW_EVERY = 15.0  # s of driving


def draw_conditions(sim: SimParams, rng: np.random.Generator, current: SimParams | None = None) -> SimParams:
    """In the middle of a drive, `current` keeps what cannot change there: wheels, motors and the link."""
    options: dict[str, dict[str, Any]] = {
        "light": {"light": sim.light * float(np.exp(rng.uniform(np.log(0.3), np.log(1.5))))},
        "tint": {"tint": (sim.tint * rng.uniform(0.8, 1.2, 3)).tolist()},
        "background": {"clutter": max(sim.clutter, float(np.clip(rng.uniform(-0.5, 1.5), 0, 1)))},
        "camera": {
            "camera_pitch": sim.camera_pitch + rng.uniform(-0.06, 0.06),
            "camera_yaw": sim.camera_yaw + rng.uniform(-0.06, 0.06),
        },
        "lidar": {
            "lidar_range": min(sim.lidar_range, rng.uniform(3.5, 6.5)),
            "lidar_dropout": max(sim.lidar_dropout, rng.uniform(-0.1, 0.15)),
        },
    }
    if current is None:
        options["wheels"] = {
            "wheel_mismatch": sim.wheel_mismatch + rng.uniform(-0.02, 0.02),
            "odometry_scale": sim.odometry_scale * rng.uniform(0.95, 1.05),
        }
        options["acceleration"] = {"acceleration": rng.uniform(0.5, 3.0)}
        options["delay"] = {"command_delay": sim.command_delay + rng.uniform(0.0, 0.2)}
    chosen = (options.get(name, {}) for name in names_in(sim.randomise))
    return (current or sim).model_copy(update={key: value for each in chosen for key, value in each.items()})
