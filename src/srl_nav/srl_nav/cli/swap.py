"""`srl-nav swap`. The library imports no ROS, so the service call is made by the nodes' package."""

import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from srl_nav.errors import InputError, SrlNavError


def swap(
    model: Annotated[Path | None, typer.Argument(help="A model file or a run folder.")] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Go back to the model before the last swap.")] = False,
    namespace: Annotated[str, typer.Option(help="The graph's namespace.")] = "",
) -> None:
    """Swap a model into the running graph, without stopping the robot."""
    if undo == bool(model):
        raise InputError("give either a model or --undo")
    if not (find_spec("srl_nav_nodes") and find_spec("rclpy")):
        raise SrlNavError(
            "swap needs the built workspace: run `make setup`, then `source tools/activate.bash`"
        )
    path = str(model.resolve()) if model else ""
    raise typer.Exit(subprocess.call([sys.executable, "-m", "srl_nav_nodes.swap_client", namespace, path]))
