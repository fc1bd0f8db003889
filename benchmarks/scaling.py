"""Time and memory at ten times the steps and the walls. Usage: python benchmarks/scaling.py"""

import os
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from results import keep

from srl_nav.yaml_file import to_yaml


def measure(name: str, *arguments: Any, **facts: Any) -> None:
    began = time.monotonic()
    process = subprocess.Popen(["srl-nav", *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    cost = {"cpu_seconds": round(usage.ru_utime + usage.ru_stime), "seconds": round(time.monotonic() - began)}
    keep("scaling", name=name, **facts, **cost, peak_mb=usage.ru_maxrss // 1024)


def egg_shaped_room(walls: int, file: Path) -> Path:
    angles = np.linspace(0, 2 * np.pi, walls + 1)
    corners = np.stack([2.4 * np.cos(angles), np.sin(angles) * (1.7 + 0.5 * np.cos(angles))], axis=1).tolist()
    sides = [
        {"from": corners[i], "to": corners[i + 1], "color": "red" if i < walls / 4 else "white"}
        for i in range(walls)
    ]
    file.write_text(to_yaml({"walls": sides}))
    return file


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for walls in (40, 400):
            room = egg_shaped_room(walls, Path(scratch, f"{walls}.yaml"))
            measure("walls", "train", "--world", room, "--out", room.with_suffix(""), walls=walls)
        for steps in (1000, 10_000):
            run = Path(scratch, f"steps_{steps}")
            measure("steps", "train", "--world", "obstacle", "--steps", steps, "--out", run, steps=steps)
        measure("report", "report", run)
        keep("scaling", name="report size", megabytes=round((run / "report.html").stat().st_size / 1e6, 2))
