"""`srl-nav train-floor`."""

from pathlib import Path
from typing import Annotated

import typer

from srl_nav.cli.bag_input import require_new_file
from srl_nav.cli.options import SeedOption


def train_floor(
    out: Annotated[Path, typer.Option(help="A new file, like the library's data/policy/floor.npz.")],
    batches: Annotated[int, typer.Option(min=1)] = 80_000,
    seed: SeedOption = None,
) -> None:
    """Train the network that sees low things, in generated rooms. It takes under an hour on one core."""
    from srl_nav.cli.progress import ProgressDisplay
    from srl_nav.storage.atomic import write_arrays

    require_new_file(out)
    from srl_nav.training import floor

    with ProgressDisplay() as display:
        arrays = floor.train_floor(
            batches, seed or 0, lambda loss, share: display.show(f"Loss {loss:.3f}", share)
        )
    write_arrays(out, arrays)
    print(f"Saved {out}")
