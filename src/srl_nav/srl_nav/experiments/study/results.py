"""A study's figures: a row for each run, and intervals over seeds."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy import stats

from srl_nav.experiments.study.jobs import Job

RESULT_FILE = "result.json"
_NOT_MEASURES = ("cell", "seed", "run", "error")


def read_result(folder: Path) -> dict[str, Any] | None:
    try:
        return json.loads((folder / RESULT_FILE).read_bytes())
    except (FileNotFoundError, ValueError):
        return None


def run_rows(jobs: Sequence[Job], runs: Path, failures: Mapping[str, str]) -> list[dict[str, Any]]:
    rows = []
    for job in jobs:
        result = read_result(runs / job.key) or {"error": failures.get(job.key, "unfinished")}
        rounded = {
            name: round(value, 4) if isinstance(value, float) else value for name, value in result.items()
        }
        rows.append({"cell": job.cell, "seed": job.seed, "run": job.key, **rounded})
    return rows


def summary_rows(rows: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """The mean with its 95% t-interval, over the seeds that have a value: a goal may never be found."""
    summary = []
    for cell in dict.fromkeys(row["cell"] for row in rows):
        own = [row for row in rows if row["cell"] == cell]
        for measure in dict.fromkeys(name for row in own for name in row if name not in _NOT_MEASURES):
            values = [row[measure] for row in own if row.get(measure) is not None]
            figures = {}
            if values:
                figures = {"median": np.median(values), "min": min(values), "max": max(values)}
                figures["mean"] = mean = np.mean(values)
            if len(values) > 1:
                reach = stats.t.ppf(0.975, len(values) - 1) * np.std(values, ddof=1) / np.sqrt(len(values))
                figures |= {"low_95": mean - reach, "high_95": mean + reach}
            head = {"cell": cell, "measure": measure, "seeds": len(values), "of": len(own)}
            summary.append(head | {name: round(float(value), 4) for name, value in figures.items()})
    return summary
