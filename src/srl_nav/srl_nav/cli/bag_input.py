"""What the commands that read bags share."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from srl_nav.errors import InputError

if TYPE_CHECKING:
    from srl_nav.bags.bag import Bag
    from srl_nav.bags.topics import TopicChoice
    from srl_nav.experience.drive import Drive
    from srl_nav.params.schema import Params

BagsArgument = Annotated[
    list[Path], typer.Argument(metavar="BAG...", help="Bag folders, or their storage files.")
]
TopicOption = Annotated[
    str | None, typer.Option(help="Needed only where several topics fit.", rich_help_panel="Topics")
]


@contextmanager
def open_bags(paths: Sequence[Path]) -> Iterator[list["Bag"]]:
    from srl_nav.bags.bag import Bag

    with ExitStack() as stack:
        yield [stack.enter_context(Bag(path)) for path in paths]


def read_drive(bags: Sequence["Bag"], params: "Params", choice: "TopicChoice") -> "Drive":
    from srl_nav.bags.drives import DriveReader
    from srl_nav.bags.topics import find_sensors

    topics = [find_sensors(bag, choice, "camera" in params.representation.sensors) for bag in bags]
    reader = DriveReader(params.robot, print)
    for bag, sensors in zip(bags, topics, strict=True):
        reader.read(bag, sensors)
    return reader.drive()


def require_new_file(path: Path) -> None:
    if path.exists():
        raise InputError(f"{path}: already exists; choose another name or remove it")
    path.parent.mkdir(parents=True, exist_ok=True)
