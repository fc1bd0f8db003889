"""`srl-nav train-policy`."""

from pathlib import Path
from typing import Annotated

import typer

from srl_nav.cli.bag_input import require_new_file
from srl_nav.cli.options import SeedOption, SetOption, seeded
from srl_nav.errors import InputError


def train_policy(
    out: Annotated[Path, typer.Option(help="A new file, for `train --set practice.policy=FILE`.")],
    params: Annotated[
        list[str] | None,
        typer.Option(
            help="The robot's parameter file; repeat it for several. By default `default` and `burger`."
        ),
    ] = None,
    settings: SetOption = None,
    seed: SeedOption = None,
) -> None:
    """Train the network that drives, in generated scenes. It takes under an hour on two cores."""
    from srl_nav.cli.progress import ProgressDisplay
    from srl_nav.params.loading import load_params, parse_settings
    from srl_nav.params.relevance import Use, require_read
    from srl_nav.storage.model import Model

    require_new_file(out)
    changes = parse_settings(settings or []) | seeded(seed)
    builds = [load_params(name, None, changes) for name in params or ("default", "burger")]
    if other := next((build.recipe for build in builds if build.recipe != "default"), None):
        raise InputError(f"--params: only the default recipe drives with this network, and {other} does not")

    require_read(changes, builds[0], Use.PRACTICE)
    from srl_nav.training.driving import train_driving

    with ProgressDisplay() as display:
        text = "Practising: {0.crashes:.1%} of drives crash, and {0.lost:.2f} s are lost a second"
        arrays = train_driving(builds, lambda tally, _: display.show(text.format(tally), tally.share_done))
    Model(builds[0], arrays).save(out)
    print(f"Saved {out}")
