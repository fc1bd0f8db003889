"""Trains or drives in simulation. `--show-args` lists the arguments."""

import os
from typing import Any

from launch import LaunchDescription

from srl_nav_bringup.actions import (
    AGENT_ARGUMENTS,
    COMMON_ARGUMENTS,
    Arguments,
    describe,
    managed_graph,
    recorder,
    scratch_folder,
)
from srl_nav_bringup.gazebo import gazebo
from srl_nav_nodes.bringup.launching import is_true, plan_simulation
from srl_nav_nodes.bringup.manager import ORDER
from srl_nav_nodes.bringup.network import confined

ARGUMENTS = {
    "simulator": ("builtin", "builtin or gazebo"),
    "gui": ("false", "Open Gazebo's window"),
    "network": ("false", "Let other machines, and any robot among them, reach the simulation"),
    "mode": ("", "train a new run, which is the default, or drive with one"),
    "world": ("", "A world's name or file; by default small to train, and the run's own to drive"),
    "clock": ("", "lockstep or real_time; by default lockstep to train or score, real_time to drive"),
}


def generate_launch_description() -> LaunchDescription:
    return describe(ARGUMENTS | AGENT_ARGUMENTS | COMMON_ARGUMENTS, _processes)


def _processes(arguments: Arguments) -> list[Any]:
    plan = plan_simulation(arguments)
    if not is_true(arguments, "network"):
        os.environ.update(confined(scratch_folder()))
    return [
        *(gazebo(plan, arguments) if plan.values["simulator"] == "gazebo" else []),
        *managed_graph(ORDER, plan, arguments),
        *recorder(
            plan, arguments, ("scan", "camera/image_raw", "odom", "transition", "episode"), static="tf_static"
        ),
    ]
