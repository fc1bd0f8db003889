"""Trains or drives in simulation. `--show-args` lists the arguments."""

from typing import Any

from launch import LaunchDescription

from srl_nav_bringup.actions import (
    AGENT_ARGUMENTS,
    COMMON_ARGUMENTS,
    Arguments,
    describe,
    managed_graph,
    recorder,
)
from srl_nav_bringup.gazebo import gazebo
from srl_nav_nodes.bringup.launching import plan_simulation
from srl_nav_nodes.bringup.manager import ORDER

ARGUMENTS = {
    "simulator": ("builtin", "builtin or gazebo"),
    "gui": ("false", "Open Gazebo's window"),
    "mode": ("train", "train a new run, or drive with one"),
    "world": ("", "A world's name or file; by default small to train, and the run's own to drive"),
    "clock": ("", "lockstep or real_time; by default lockstep to train or score, real_time to drive"),
}


def generate_launch_description() -> LaunchDescription:
    return describe(ARGUMENTS | AGENT_ARGUMENTS | COMMON_ARGUMENTS, _processes)


def _processes(arguments: Arguments) -> list[Any]:
    plan = plan_simulation(arguments)
    return [
        *(gazebo(plan, arguments) if plan.values["simulator"] == "gazebo" else []),
        *managed_graph(ORDER, plan, arguments),
        *recorder(plan, arguments, ("scan", "camera/image_raw", "odom", "transition", "episode")),
    ]
