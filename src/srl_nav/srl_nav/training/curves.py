"""Live curves for TensorBoard."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

_COUNTERS = ("episode", "episodes", "step", "total_steps")


class Curves:
    """The tables hold the same figures, so a failure to write these is left for the next save to report."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._writer: Any = None

    def add(self, group: str, step: int, row: Mapping[str, Any]) -> None:
        from srl_nav.networks import tf  # here, since driving imports this package and needs no TensorFlow

        with suppress(tf.errors.OpError):
            self._writer = self._writer or tf.summary.create_file_writer(str(self._folder), flush_millis=2000)
            with self._writer.as_default(step):
                for name, value in row.items():
                    if isinstance(value, int | float) and name not in _COUNTERS:
                        tf.summary.scalar(f"{group}/{name}", value)

    def close(self) -> None:
        if self._writer:
            from srl_nav.networks import tf

            with suppress(tf.errors.OpError):
                self._writer.close()
