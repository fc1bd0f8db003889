"""`srl-nav places`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from srl_nav.errors import InputError

app = typer.Typer(help="Name places, patrols and keep-out zones on a run's map.", no_args_is_help=True)
_WITH_NUMBERS = {"ignore_unknown_options": True}  # so that -1.5 is no option
RunArgument = Annotated[Path, typer.Argument(help="A run folder, or a .yaml file for `train --places`.")]


@app.command("list")
def list_(run: RunArgument) -> None:
    """Show them all."""
    from srl_nav.storage.annotations import NO_ANNOTATIONS, Annotations

    file = _file_of(run)
    annotations = Annotations.load(file) if file.exists() or file == run else NO_ANNOTATIONS
    for section, entries in annotations.model_dump(mode="json").items():
        for name, value in entries.items():
            print(f"{section:9} {name}: {', '.join(map(str, value))}")
    if not annotations:
        print(f"{run} has none")


@app.command(context_settings=_WITH_NUMBERS)
def add(
    run: RunArgument,
    name: str,
    x: float,
    y: float,
    yaw: Annotated[float | None, typer.Argument(help="The heading to end with, in radians.")] = None,
) -> None:
    """Name a place, or move it."""
    import numpy as np

    from srl_nav import load_agent
    from srl_nav.navigation.map_agent import MapAgent

    agent = load_agent(run) if run.is_dir() else None
    if isinstance(agent, MapAgent) and (refusal := agent.costmap.refusal(np.array([x, y]))):
        raise InputError(refusal)
    _edit(run, "places", name, [x, y] if yaw is None else [x, y, yaw])


@app.command()
def patrol(run: RunArgument, name: str, places: list[str]) -> None:
    """Name a round of places."""
    _edit(run, "patrols", name, places)


@app.command("keep-out", context_settings=_WITH_NUMBERS)
def keep_out(
    run: RunArgument,
    name: str,
    corners: Annotated[
        list[float], typer.Argument(metavar="X Y X Y...", help="A polygon's corners, or a line's ends.")
    ],
) -> None:
    """Mark a zone that the robot must not enter, such as stairs or a glass door."""
    if len(corners) % 2:
        raise InputError("each corner needs an x and a y")
    _edit(run, "keep_out", name, [corners[index : index + 2] for index in range(0, len(corners), 2)])


@app.command()
def remove(run: RunArgument, name: str) -> None:
    """Remove a place, a patrol or a zone."""
    from srl_nav.storage.annotations import Annotations

    file = _file_of(run)
    sections = [key for key, entries in Annotations.load(file) if name in entries] if file.exists() else []
    if not sections:
        raise InputError(f"{file}: nothing is named {name}")
    _edit(run, sections[0], name, None)  # of a place and a zone of one name, the zone stays


def _file_of(run: Path) -> Path:
    from srl_nav.storage.annotations import FILE_NAME
    from srl_nav.storage.run_folder import Run

    if run.suffix.lower() in (".yaml", ".yml") and not run.is_dir():
        return run
    if not Run.open(run).load_params().makes_map:
        raise InputError(f"{run}: it has no map; default and classical make one")
    return run / FILE_NAME


def _edit(run: Path, section: str, name: str, value: list[Any] | None) -> None:
    from srl_nav.storage.annotations import edit

    edit(file := _file_of(run), section, name, value)
    print(f"Saved {file}")
