"""On the workstation: drives a robot with a run, or lets it learn. `--show-args` lists the arguments."""

import os
from typing import Any

from launch import LaunchDescription

from srl_nav_bringup.actions import (
    AGENT_ARGUMENTS,
    COMMON_ARGUMENTS,
    SECURE_ARGUMENT,
    Arguments,
    describe,
    managed_graph,
    recorder,
)
from srl_nav_nodes.bringup.launching import plan_remote
from srl_nav_nodes.bringup.manager import ON_WORKSTATION
from srl_nav_nodes.bringup.network import secured

ARGUMENTS = {
    "mode": ("", "drive with a run, which is the default, or train a new one"),
    "tracker": ("", "For the thesis recipe: a PoseStamped topic with the robot's true pose"),
    "goal": ("", "With a tracker: the goal as X,Y in the home frame"),
    "reset": ("", "With a tracker: drive home after an episode, or ask the operator"),
    "world": ("", "The name of a world whose section of the parameter file applies"),
}


def generate_launch_description() -> LaunchDescription:
    return describe(ARGUMENTS | AGENT_ARGUMENTS | COMMON_ARGUMENTS | SECURE_ARGUMENT, _processes)


def _processes(arguments: Arguments) -> list[Any]:
    plan = plan_remote(arguments)
    os.environ.update(secured(arguments))
    remappings = [("tracker_pose", arguments["tracker"] or "tracker_pose")]
    return [
        *managed_graph(ON_WORKSTATION, plan, arguments, remappings=remappings),
        *recorder(plan, arguments, ("transition", "episode")),
    ]
