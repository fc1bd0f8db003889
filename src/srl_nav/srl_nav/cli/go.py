"""`srl-nav go`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from srl_nav.cli.options import NamespaceOption
from srl_nav.cli.ros import NO_WORKSPACE, become_workspace_tool, has_workspace
from srl_nav.errors import SrlNavError


def go(
    run: Annotated[Path, typer.Argument(help="The run that the graph drives with.")],
    name: Annotated[str, typer.Argument(help="One of its places or patrols.")],
    laps: Annotated[int, typer.Option(min=0, help="Of a patrol; 0 goes on until Ctrl-C.")] = 1,
    namespace: NamespaceOption = "",
) -> None:
    """Send the running graph's robot to a named place, or on a patrol. Ctrl-C stops it."""
    from srl_nav.storage.run_folder import Run

    annotations = Run.open(run).load_annotations()
    stops = list(zip(annotations.patrols.get(name, [name]), annotations.stops_of(name), strict=True))
    if not has_workspace():
        raise SrlNavError(f"go needs the built workspace: {NO_WORKSPACE}")
    become_workspace_tool("go_client", namespace, str(laps), json.dumps(stops))
