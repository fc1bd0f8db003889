"""On the TurtleBot3's Raspberry Pi: the stock bring-up and camera, `preprocessor` and `guard`.

With `run:=` it starts the workstation's nodes too, and drives on its own.
"""

import os
from typing import Any

from launch import LaunchDescription

from srl_nav.sensing.image import SMALL_CAMERA
from srl_nav_bringup.actions import (
    COMMON_ARGUMENTS,
    SECURE_ARGUMENT,
    Arguments,
    describe,
    graph_node,
    managed_graph,
    recorder,
)
from srl_nav_bringup.stock import stock_drivers
from srl_nav_nodes.bringup.launching import is_true, plan_robot, starting_itself
from srl_nav_nodes.bringup.manager import ON_ROBOT, ON_WORKSTATION
from srl_nav_nodes.bringup.network import secured

ARGUMENTS = {
    "bringup": ("true", "Start the stock drivers; false if they, or turtlebot3_gazebo, already run"),
    "run": ("", "A run folder to drive with, with no workstation"),
}


def generate_launch_description() -> LaunchDescription:
    return describe(ARGUMENTS | COMMON_ARGUMENTS | SECURE_ARGUMENT, _processes)


def _processes(arguments: Arguments) -> list[Any]:
    plan = plan_robot(arguments)
    os.environ.update(secured(arguments))
    with_camera = "camera" in plan.params.representation.sensors
    topics = ["scan", "odom", *([f"{SMALL_CAMERA}/compressed"] if with_camera else [])]
    return [
        *(graph_node(name, starting_itself(plan), arguments, respawn_delay=0.0) for name in ON_ROBOT),
        *(managed_graph(ON_WORKSTATION, plan, arguments) if arguments["run"] else []),
        *(stock_drivers(arguments["namespace"], with_camera) if is_true(arguments, "bringup") else []),
        *recorder(plan, arguments, topics, "best_effort", static="/tf_static"),
    ]
