"""`srl-nav swap`."""

from pathlib import Path
from typing import Annotated

import typer

from srl_nav.cli.options import NamespaceOption
from srl_nav.cli.ros import NO_WORKSPACE, has_workspace, run_in_workspace
from srl_nav.errors import InputError, SrlNavError


def swap(
    model: Annotated[Path | None, typer.Argument(help="A model file or a run folder.")] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Go back to the model before the last swap.")] = False,
    namespace: NamespaceOption = "",
) -> None:
    """Swap a model into the running graph, without stopping the robot."""
    if undo == bool(model):
        raise InputError("give either a model or --undo")
    if not has_workspace():
        raise SrlNavError(f"swap needs the built workspace: {NO_WORKSPACE}")
    path = str(model.resolve()) if model else ""
    raise typer.Exit(run_in_workspace("swap_client", namespace, path))
