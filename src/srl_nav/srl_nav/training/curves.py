"""Live curves for TensorBoard."""

import os
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

_COUNTERS = ("episode", "episodes", "step", "total_steps")


class Curves:
    """The tables hold the same figures, so a failure to write these is left for the next save to report."""

    def __init__(self, folder: Path) -> None:
        self._file = folder / f"events.out.tfevents.{int(time.time())}.{os.getpid()}"

    def add(self, group: str, step: int, row: Mapping[str, Any]) -> None:
        # Here, since a robot lacks TensorBoard. Its own file writer would load TensorFlow.
        from tensorboard.compat.proto.event_pb2 import Event
        from tensorboard.plugins.scalar.summary_v2 import scalar_pb
        from tensorboard.summary.writer.record_writer import RecordWriter

        event = Event(wall_time=time.time(), step=step)
        for name, value in row.items():
            if isinstance(value, int | float) and name not in _COUNTERS:
                event.summary.MergeFrom(scalar_pb(f"{group}/{name}", float(value)))
        with suppress(OSError):
            self._file.parent.mkdir(exist_ok=True)
            with self._file.open("ab") as file:
                RecordWriter(file).write(event.SerializeToString())
