"""Trains or drives in simulation. `--show-args` lists the arguments."""

import os
from pathlib import Path
from typing import Any

from ament_index_python.packages import get_package_share_directory
from launch.actions import DeclareLaunchArgument, ExecuteProcess, LogInfo, OpaqueFunction, Shutdown
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import LaunchContext, LaunchDescription
from srl_nav.errors import SrlNavError
from srl_nav_nodes.launching import RECORDED_TOPICS, Plan, plan_launch
from srl_nav_nodes.manager import ORDER

SHARE = Path(get_package_share_directory("srl_nav_bringup"))
ARGUMENTS = {
    "simulator": ("builtin", "The simulator: builtin"),
    "mode": ("train", "train a new run, or drive with one"),
    "world": ("", "A world's name or file; by default small to train, and the run's own to drive"),
    "params": ("", "default, thesis or a parameter file, to train with"),
    "set": ("", "KEY=VALUE changes to the parameters, separated by semicolons"),
    "run": ("", "The run folder; to train, a new one under runs/ by default"),
    "record": ("", "A new bag folder to record the robot's sensors and steps into"),
    "clock": ("", "lockstep or real_time; by default lockstep to train or score, real_time to drive"),
    "steps": ("", "Robot steps to train for"),
    "episodes": ("", "Episodes to train for or, in drive mode, to score before ending"),
    "seed": ("", "The training seed"),
    "namespace": ("", "A namespace for every node and topic"),
    "rviz": ("false", "Open RViz"),
}


def generate_launch_description() -> LaunchDescription:
    declared = [
        DeclareLaunchArgument(key, default_value=value, description=text)
        for key, (value, text) in ARGUMENTS.items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=_processes)])


def _processes(context: LaunchContext) -> list[Any]:
    arguments = {key: context.launch_configurations[key] for key in ARGUMENTS}
    try:
        plan = plan_launch(arguments)
    except SrlNavError as error:
        raise RuntimeError(str(error)) from None
    namespace = arguments["namespace"].strip("/")
    # Text stays text: launch_ros would read a folder named `1` or `a: b` as YAML.
    values = {
        key: ParameterValue(value, value_type=str) if isinstance(value, str) else value
        for key, value in plan.values.items()
    }
    common = {"package": "srl_nav_nodes", "namespace": namespace, "parameters": [values], "output": "screen"}
    # The learner may be saving when Ctrl-C comes.
    actions: list[Any] = [
        Node(executable=name, respawn=True, respawn_delay=1.0, sigterm_timeout="60", **common)
        for name in ORDER
    ]
    actions += [
        Node(executable="manager", on_exit=_on_manager_exit, **common),
        LogInfo(msg=f"run folder: {plan.values['run']}"),
    ]
    if plan.bag:
        actions.append(_recorder(plan, namespace))
    if arguments["rviz"].lower() in ("true", "1"):
        view = ["--display-config", os.fspath(SHARE / "rviz" / "srl_nav.rviz")]
        options = {
            "parameters": [{"use_sim_time": plan.values["graph.clock"] == "lockstep"}],
            "remappings": [("/tf", "tf"), ("/tf_static", "tf_static")],
        }
        actions.append(
            Node(package="rviz2", executable="rviz2", namespace=namespace, arguments=view, **options)
        )
    return actions


def _recorder(plan: Plan, namespace: str) -> ExecuteProcess:
    prefix = f"/{namespace}/" if namespace else "/"
    command = [
        "ros2",
        "bag",
        "record",
        "--output",
        os.fspath(plan.bag),
        "--qos-profile-overrides-path",
        plan.write_record_qos(prefix),
    ]
    return ExecuteProcess(
        cmd=[*command, *(prefix + topic for topic in RECORDED_TOPICS)],
        output="screen",
        sigterm_timeout="60",
        on_exit=_on_recorder_exit,
    )


def _on_recorder_exit(event: Any, context: LaunchContext) -> None:
    if not context.is_shutdown and event.returncode:
        raise RuntimeError("ros2 bag record failed; the cause is logged above")


def _on_manager_exit(event: Any, context: LaunchContext) -> list[Any]:
    if context.is_shutdown:
        return []
    if event.returncode:  # raising is the only way to make `ros2 launch` fail
        raise RuntimeError("the graph failed; the cause is logged above")
    return [Shutdown(reason="the graph has finished")]
