"""`srl-nav map`."""

from pathlib import Path
from typing import Annotated

import typer

from srl_nav.cli.bag_input import require_new_file
from srl_nav.errors import InputError

app = typer.Typer(help="Take a run's map to other programs.", no_args_is_help=True)


@app.command()
def export(
    run: Annotated[Path, typer.Argument(help="A run folder or a model.")],
    out: Annotated[Path, typer.Option(help="A new .yaml file. Its picture goes beside it, as .pgm.")],
) -> None:
    """Write the map for map_server, in its own frame."""
    from srl_nav.mapping.map import Map
    from srl_nav.mapping.map_server import picture_of, write_map
    from srl_nav.storage.run_folder import model_at

    if out.suffix.lower() not in (".yaml", ".yml"):
        raise InputError(f"{out}: expected a name that ends in .yaml")
    model = model_at(run)
    if "map.poses" not in model.arrays:
        raise InputError(f"{run}: it has no map; default and classical make one")
    with model.being_read():
        place = Map.from_arrays(model.arrays, model.params.robot.lidar)
    for file in (out, picture_of(out)):
        require_new_file(file)
    write_map(place, out)
    print(f"Wrote {out} and {picture_of(out)}")
