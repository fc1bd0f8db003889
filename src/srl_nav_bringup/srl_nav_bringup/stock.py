"""Launch actions for a TurtleBot3's own drivers."""

import os
from typing import Any

from ament_index_python.packages import get_package_share_directory, get_packages_with_prefixes
from launch.actions import GroupAction, IncludeLaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch_ros.actions import Node, PushRosNamespace

from srl_nav.errors import InputError

_LIDARS = ("LDS-01", "LDS-02", "LDS-03")
_FRAME = 320, 240  # the Pi encrypts every frame, and the encoder needs a hundredth of these pixels


def stock_drivers(namespace: str, with_camera: bool) -> list[Any]:
    installed = get_packages_with_prefixes()
    if "turtlebot3_bringup" not in installed:
        raise InputError("turtlebot3_bringup is not installed; source its workspace, or pass bringup:=false")
    if not os.environ.get("TURTLEBOT3_MODEL"):
        raise InputError("TURTLEBOT3_MODEL is not set; export it as burger or waffle_pi")
    if os.environ.get("LDS_MODEL") not in _LIDARS:  # the stock file would start an LDS-01's driver
        raise InputError(
            f"LDS_MODEL: export it as one of {', '.join(_LIDARS)}; robots sold since 2025 have an LDS-03"
        )
    # In groups, because the stock file pushes its namespace onto everything that follows it.
    drivers = [GroupAction([_include("robot", namespace=namespace)])]
    if not with_camera:
        return drivers
    if "camera_ros" in installed:  # libcamera's BGR888 is published as rgb8, which needs no conversion
        camera = _include("camera", format="BGR888", width=str(_FRAME[0]), height=str(_FRAME[1]))
    elif "v4l2_camera" in installed:
        settings = {"image_size": list(_FRAME)}
        camera = Node(
            package="v4l2_camera", executable="v4l2_camera_node", namespace="camera", parameters=[settings]
        )
    else:
        raise InputError(
            "no camera driver: install camera_ros or v4l2_camera, or set:=representation.sensors=lidar"
        )
    return [*drivers, GroupAction([PushRosNamespace(namespace), camera])]


def _include(name: str, **values: str) -> IncludeLaunchDescription:
    share = get_package_share_directory("turtlebot3_bringup")
    source = PythonLaunchDescriptionSource(f"{share}/launch/{name}.launch.py")
    return IncludeLaunchDescription(source, launch_arguments=values.items())
