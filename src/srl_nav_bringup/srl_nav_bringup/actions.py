"""Launch actions for the graph's nodes, the recorder and RViz."""

import atexit
import os
import posixpath
import shutil
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ament_index_python.packages import get_package_share_directory
from launch.actions import DeclareLaunchArgument, ExecuteProcess, LogInfo, OpaqueFunction, Shutdown
from launch.launch_context import LaunchContext
from launch.launch_description import LaunchDescription
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from srl_nav.errors import SrlNavError
from srl_nav.yaml_file import to_yaml
from srl_nav_nodes.bringup.launching import Plan, is_true

SHARE = Path(get_package_share_directory("srl_nav_bringup"))
COMMON_ARGUMENTS = {
    "params": ("", "default, classical, thesis, burger or a parameter file"),
    "set": ("", "KEY=VALUE changes to the parameters, separated by semicolons"),
    "record": ("", "A new bag folder to record into"),
    "namespace": ("", "A namespace for every node and topic"),
}
SECURE_ARGUMENT = {
    "secure": ("true", "Enforce the keys of `srl-nav pair`; false lets anyone on the network drive")
}
AGENT_ARGUMENTS = {
    "run": ("", "The run folder; to train, a new one under runs/ by default"),
    "map": ("", "A map_server map to drive on at once; its run is kept under runs/"),
    "from": ("", "To train: a run whose map to extend"),
    "places": ("", "To train: a file of places and keep-out zones"),
    "resume": ("false", "Finish the run from its last checkpoint"),
    "steps": ("", "Robot steps to train for; by default until the place is mapped"),
    "episodes": ("", "Episodes to train for or, in drive mode, to score before ending"),
    "seed": ("", "The training seed"),
    "rviz": ("false", "Open RViz"),
}
Arguments = Mapping[str, str]


def describe(
    arguments: Mapping[str, tuple[str, str]], build: Callable[[Arguments], list[Any]]
) -> LaunchDescription:
    """`arguments` holds each one's default and help."""

    def processes(context: LaunchContext) -> list[Any]:
        values = {key: context.launch_configurations[key] for key in arguments}
        try:
            return build(values | {"namespace": values["namespace"].strip("/")})
        except SrlNavError as error:
            raise RuntimeError(str(error)) from None

    declared = [
        DeclareLaunchArgument(key, default_value=value, description=text)
        for key, (value, text) in arguments.items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=processes)])


def graph_node(name: str, plan: Plan, arguments: Arguments, **options: Any) -> Node:
    """It is restarted when it dies, unless `options` say otherwise."""
    # Text stays text: launch_ros would read a folder named `1` or `a: b` as YAML.
    values = {
        key: ParameterValue(value, value_type=str) if isinstance(value, str) else value
        for key, value in plan.values.items()
    }
    # The learner may be saving when Ctrl-C comes.
    options = {"respawn": True, "respawn_delay": 1.0, "sigterm_timeout": "60"} | options
    return Node(
        package="srl_nav_nodes",
        executable=name,
        namespace=arguments["namespace"],
        parameters=[values],
        output="screen",
        **options,
    )


def managed_graph(names: Sequence[str], plan: Plan, arguments: Arguments, **options: Any) -> list[Any]:
    actions = [graph_node(name, plan, arguments, **options) for name in names]
    actions.append(graph_node("manager", plan, arguments, respawn=False, on_exit=_on_manager_exit))
    actions.append(LogInfo(msg=f"run folder: {plan.values['run']}"))
    if is_true(arguments, "rviz"):
        actions.append(
            Node(
                package="rviz2",
                executable="rviz2",
                namespace=arguments["namespace"],
                arguments=["--display-config", os.fspath(SHARE / "rviz" / "srl_nav.rviz")],
                parameters=[{"use_sim_time": plan.params.graph.clock == "lockstep"}],
                # A TurtleBot3 keeps to /tf under any namespace.
                remappings=[("/tf", "tf"), ("/tf_static", "tf_static")]
                * (plan.values["simulator"] != "none"),
            )
        )
    return actions


def recorder(
    plan: Plan, arguments: Arguments, topics: Sequence[str], reliability: str = "reliable", static: str = ""
) -> list[Any]:
    """No command topic may be among `topics`, so that playing the bag back cannot move a robot.

    `static` is the topic of the fixed transforms, whose own QoS the recorder adopts.
    """
    if not plan.bag:
        return []
    prefix, profiles = f"/{arguments['namespace']}/".replace("//", "/"), {}
    for topic in topics:
        # The default depth is ten, which a graph in lockstep outruns; the first steps come before discovery.
        durability = "transient_local" if topic == "transition" else "volatile"
        profiles[prefix + topic] = {
            "history": "keep_last",
            "depth": 1000,
            "reliability": reliability,
            "durability": durability,
        }
    file = scratch_folder() / "qos.yaml"
    file.write_text(to_yaml(profiles))
    command = [
        "ros2",
        "bag",
        "record",
        "--output",
        os.fspath(plan.bag),
        "--qos-profile-overrides-path",
        os.fspath(file),
    ]
    return [
        ExecuteProcess(
            cmd=[*command, *profiles, *filter(None, [static and posixpath.join(prefix, static)])],
            output="screen",
            sigterm_timeout="60",
            on_exit=fail_with("ros2 bag record"),
        )
    ]


def scratch_folder() -> Path:
    folder = tempfile.mkdtemp(prefix="srl_nav_")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


def fail_with(name: str) -> Callable[[Any, LaunchContext], None]:
    """An exit handler for a process that the graph cannot do without."""

    def on_exit(event: Any, context: LaunchContext) -> None:
        if not context.is_shutdown and event.returncode:  # raising is the only way to make `ros2 launch` fail
            raise RuntimeError(f"{name} failed; the cause is logged above")

    return on_exit


def _on_manager_exit(event: Any, context: LaunchContext) -> list[Any]:
    fail_with("the graph")(event, context)
    return [] if context.is_shutdown else [Shutdown(reason="the graph has finished")]
