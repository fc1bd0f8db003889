"""Live curves for TensorBoard."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from srl_nav.networks import tf

_COUNTERS = ("episode", "episodes", "step", "total_steps")


class Curves:
    """The tables hold the same figures, so a failure to write these is left for the next save to report."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._writer: Any = None

    def add(self, group: str, step: int, row: Mapping[str, Any]) -> None:
        with suppress(tf.errors.OpError):
            self._writer = self._writer or tf.summary.create_file_writer(str(self._folder), flush_millis=2000)
            with self._writer.as_default(step):
                for name, value in row.items():
                    if isinstance(value, int | float) and name not in _COUNTERS:
                        tf.summary.scalar(f"{group}/{name}", value)

    def close(self) -> None:
        with suppress(tf.errors.OpError):
            if self._writer:
                self._writer.close()
