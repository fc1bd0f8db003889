"""The library imports no ROS, so commands that talk to a graph run a module of the nodes' package."""

import os
import subprocess
import sys
from importlib.util import find_spec

NO_WORKSPACE = "run `make setup`, then `source tools/activate.bash`"


def has_workspace() -> bool:
    return all(map(find_spec, ("srl_nav_nodes", "srl_nav_interfaces", "rclpy")))


def run_in_workspace(module: str, *arguments: str) -> int:
    return subprocess.call([sys.executable, "-m", f"srl_nav_nodes.tools.{module}", *arguments])


def become_workspace_tool(module: str, *arguments: str) -> None:
    """In place of this process, so that a signal reaches the tool itself."""
    os.execv(sys.executable, [sys.executable, "-m", f"srl_nav_nodes.tools.{module}", *arguments])
