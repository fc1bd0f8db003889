"""`srl-nav collect`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from srl_nav.cli.bag_input import require_new_file
from srl_nav.cli.options import WORLD_HELP, ParamsOption, SeedOption, SetOption, seeded


def collect(
    out: Annotated[Path, typer.Option(help="A new bag folder.")],
    world: Annotated[str, typer.Option(help=WORLD_HELP)] = "small",
    steps: Annotated[int, typer.Option(min=1, max=1_000_000, help="Robot steps to drive.")] = 2000,
    params: ParamsOption = "default",
    settings: SetOption = None,
    seed: SeedOption = None,
) -> None:
    """Record a drive in a simulated world as a bag: exploring or, for `thesis`, random actions."""
    from srl_nav.cli.progress import ProgressDisplay
    from srl_nav.params.loading import load_params, parse_settings
    from srl_nav.params.relevance import Use, require_file_read, require_read
    from srl_nav.recipes import recipe_for
    from srl_nav.sim.world import load_world, world_name
    from srl_nav.training import collecting

    require_new_file(out)
    overrides = parse_settings(settings or []) | seeded(seed)
    resolved = load_params(
        params, world_name(world), overrides | {"training.steps": steps, "training.episodes": 0}
    )
    require_read(overrides, resolved, Use.COLLECT)
    require_file_read(params, resolved, world_name(world))
    room = load_world(world, resolved.robot.radius)
    with ProgressDisplay() as display:
        driven = collecting.collect(room, recipe_for(resolved), out, partial(display.show, "Driving"))
    print(f"Saved {driven:,} steps to {out}" + ("" if driven == steps else "; the robot then hit something"))
