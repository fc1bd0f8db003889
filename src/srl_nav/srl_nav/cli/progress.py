"""Live progress on standard error: a bar on a terminal, and plain lines in a log."""

import sys
import time
from types import TracebackType

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

_LOG_INTERVAL = 10.0  # s


class ProgressDisplay:
    def __init__(self) -> None:
        self._console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
        columns = (
            BarColumn(20),
            TaskProgressColumn(),
            TimeElapsedColumn(),
            TextColumn("{task.description}", markup=False),
        )
        self._bar = Progress(
            *columns,
            console=self._console,
            transient=True,
            redirect_stdout=sys.stdout.isatty(),
            disable=not self._console.is_terminal,
        )
        self._task = self._bar.add_task("Starting", total=1.0)
        self._logged_at = time.monotonic()  # quick work logs nothing

    def __enter__(self) -> "ProgressDisplay":
        self._bar.start()
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self._bar.live.stop()

    def show(self, text: str, share: float) -> None:
        self._bar.update(self._task, description=text, completed=min(share, 0.999))
        if not self._console.is_terminal and time.monotonic() - self._logged_at >= _LOG_INTERVAL:
            self._logged_at = time.monotonic()
            self.say(f"{share:4.0%} {text}")

    def say(self, line: str) -> None:
        self._console.print(line)
