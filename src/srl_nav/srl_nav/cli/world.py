"""`srl-nav world`."""

from pathlib import Path
from typing import Annotated

import typer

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
    draw_world(load_world(world, resolved.robot.radius), resolved, out)
    print(f"Wrote {out}")
