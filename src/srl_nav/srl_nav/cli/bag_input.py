"""What the commands that read bags share."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from srl_nav.errors import InputError

if TYPE_CHECKING:
    from srl_nav.bags.bag import Bag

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


def require_new_file(path: Path) -> None:
    from srl_nav.storage.atomic import require_writable

    if path.exists():
        raise InputError(f"{path}: already exists; choose another name or remove it")
    require_writable(path)
