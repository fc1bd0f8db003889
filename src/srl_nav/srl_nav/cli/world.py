"""`srl-nav world`."""

from pathlib import Path
from typing import Annotated

import typer

from srl_nav.cli.bag_input import require_new_file
from srl_nav.cli.options import WORLD_HELP, ParamsOption

app = typer.Typer(help="Work with world files.", no_args_is_help=True)


@app.command()
def show(
    world: Annotated[str, typer.Argument(help=WORLD_HELP)],
    params: ParamsOption = "default",
    out: Annotated[Path | None, typer.Option(help="The picture to write; by default NAME-plan.png.")] = None,
) -> None:
    """Check a world, and draw its plan and the robot's view from the start."""
    from srl_nav.analysis.figures import draw_world
    from srl_nav.analysis.files import require_picture_path
    from srl_nav.params.loading import load_params
    from srl_nav.sim.world import load_world, world_name

    out = out or Path(f"{world_name(world)}-plan.png")
    require_picture_path(out)
    resolved = load_params(params, world_name(world))
    room = load_world(world, resolved.robot.radius)
    room.require_not_a_texture(out)
    draw_world(room, resolved, out)
    print(f"Wrote {out}")


@app.command("import")
def import_(
    map_file: Annotated[Path, typer.Argument(metavar="MAP.yaml", help="A map saved by map_server.")],
    out: Annotated[Path, typer.Option(help="A new world file.")],
    params: ParamsOption = "default",
) -> None:
    """Turn a map of your own room into a world."""
    from srl_nav.params.loading import load_params
    from srl_nav.sim.map_import import import_map
    from srl_nav.storage.atomic import write_atomically
    from srl_nav.yaml_file import to_yaml

    require_new_file(out)
    content = import_map(map_file, load_params(params).robot.radius)
    write_atomically(out, to_yaml(content).encode())
    print(
        "Wrote {}: {} walls, and the start at ({:g}, {:g})".format(
            out, len(content["walls"]), *content["start"]
        )
    )
