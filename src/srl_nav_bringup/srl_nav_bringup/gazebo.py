"""Launch actions for Gazebo Fortress and `ros_gz_bridge`."""

import os
import sys
from typing import Any

from launch.actions import ExecuteProcess
from launch_ros.actions import Node

from srl_nav.sim.gazebo.install import find_gazebo, gazebo_environment
from srl_nav.sim.gazebo.sdf import write_sdf
from srl_nav_bringup.actions import SHARE, Arguments, fail_with, scratch_folder
from srl_nav_nodes.bringup.launching import Plan, is_true
from srl_nav_nodes.simulation.gazebo_bridge import SERVICES


def gazebo(plan: Plan, arguments: Arguments) -> list[Any]:
    assert plan.world
    prefix, folder, window = find_gazebo(), scratch_folder(), is_true(arguments, "gui")
    navigates = plan.params.makes_map and plan.values["mode"] == "drive"
    sdf = write_sdf(
        plan.world, plan.params, folder, plan.params.graph.clock == "lockstep" and not navigates, window
    )
    environment = gazebo_environment(prefix, folder.name)
    command = [os.fspath(prefix / "bin/ign"), "gazebo", "--force-version", "6"]
    server = [sys.executable, "-m", "srl_nav.sim.gazebo.display", *command, "-s", os.fspath(sdf)]
    actions = [
        ExecuteProcess(
            cmd=server,
            name="gazebo",
            additional_env=environment,
            output="screen",
            on_exit=fail_with("Gazebo"),
        ),
        Node(
            package="ros_gz_bridge",
            executable="parameter_bridge",
            namespace=arguments["namespace"],
            arguments=[f"{name}@{kind}" for name, (_, kind) in SERVICES.items()],
            remappings=[(name, ours) for name, (ours, _) in SERVICES.items()],
            parameters=[{"config_file": os.fspath(SHARE / "config" / "bridge.yaml")}],
            additional_env={key: environment[key] for key in ("IGN_PARTITION", "IGN_IP")},
            output="screen",
            on_exit=fail_with("ros_gz_bridge"),
        ),
    ]
    if window:
        actions.append(ExecuteProcess(cmd=[*command, "-g"], name="gazebo_window", additional_env=environment))
    return actions
