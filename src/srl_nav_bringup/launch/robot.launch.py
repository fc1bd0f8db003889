"""On the TurtleBot3's Raspberry Pi: the stock bring-up and camera, `preprocessor` and `guard`."""

import os
from typing import Any

from ament_index_python.packages import PackageNotFoundError, get_package_share_directory
from launch import LaunchDescription
from launch.actions import GroupAction, IncludeLaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch_ros.actions import PushRosNamespace

from srl_nav.errors import InputError
from srl_nav_bringup.actions import COMMON_ARGUMENTS, Arguments, describe, graph_node, recorder
from srl_nav_nodes.bringup.launching import is_true, plan_robot
from srl_nav_nodes.bringup.manager import ON_ROBOT

ARGUMENTS = {"bringup": ("true", "Start the stock drivers; false if they, or turtlebot3_gazebo, already run")}


def generate_launch_description() -> LaunchDescription:
    return describe(ARGUMENTS | COMMON_ARGUMENTS, _processes)


def _processes(arguments: Arguments) -> list[Any]:
    plan = plan_robot(arguments)
    with_camera = "camera" in plan.params.representation.sensors
    topics = ["scan", "odom", *(["camera/image_raw/compressed"] if with_camera else [])]
    return [
        *(graph_node(name, plan, arguments, respawn_delay=0.0) for name in ON_ROBOT),
        *(_stock_drivers(arguments["namespace"], with_camera) if is_true(arguments, "bringup") else []),
        *recorder(plan, arguments, topics, "best_effort"),
    ]


def _stock_drivers(namespace: str, with_camera: bool) -> list[Any]:
    try:
        share = get_package_share_directory("turtlebot3_bringup")
    except PackageNotFoundError:
        raise InputError(
            "turtlebot3_bringup is not installed; source its workspace, or pass bringup:=false"
        ) from None
    for name, example in (("TURTLEBOT3_MODEL", "waffle_pi"), ("LDS_MODEL", "LDS-02")):
        if name not in os.environ:
            raise InputError(
                f"{name} is not set; the stock bring-up needs it, as in `export {name}={example}`"
            )

    def include(name: str, **values: str) -> IncludeLaunchDescription:
        source = PythonLaunchDescriptionSource(f"{share}/launch/{name}.launch.py")
        return IncludeLaunchDescription(source, launch_arguments=values.items())

    # In groups, because the stock file pushes its namespace onto everything that follows it.
    drivers = [GroupAction([include("robot", namespace=namespace)])]
    if with_camera:  # libcamera's BGR888 is published as rgb8, which needs no conversion
        drivers.append(GroupAction([PushRosNamespace(namespace), include("camera", format="BGR888")]))
    return drivers
