"""A study's figures: a row for each run, and intervals over seeds."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from srl_nav.experiments.study.jobs import Job

RESULT_FILE = "result.json"


def read_result(folder: Path) -> dict[str, Any] | None:
    try:
        return json.loads((folder / RESULT_FILE).read_bytes())
    except (FileNotFoundError, ValueError):
        return None


def run_rows(jobs: Sequence[Job], runs: Path, failures: Mapping[str, str]) -> list[dict[str, Any]]:
    rows = []
    for job in jobs:
        result = read_result(folder := job.folder_in(runs)) or {"error": failures.get(job.key, "unfinished")}
        rounded = {
            name: round(value, 4) if isinstance(value, float) else value for name, value in result.items()
        }
        rows.append({"cell": job.cell, "seed": job.seed, "run": folder.name, **rounded})
    return rows
