"""`srl-nav export`."""

from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from srl_nav import load_network
from srl_nav.cli.bag_input import require_new_file
from srl_nav.errors import InputError


class Part(str, Enum):
    encoder = "encoder"
    policy = "policy"


def export(
    model: Annotated[Path, typer.Argument(metavar="MODEL|RUN", help="A model file or a run folder.")],
    out: Annotated[Path, typer.Option(help="A new .keras file.")],
    part: Part = Part.encoder,
) -> None:
    """Save a trained network as a Keras file."""
    if out.suffix != ".keras":
        raise InputError(f"{out}: the name must end in .keras")
    require_new_file(out)
    load_network(model, part.value).save(out)
    print(f"Saved {out}")
