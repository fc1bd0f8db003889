"""A study over its seeds: intervals, a table and a plot."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from scipy import stats

Rows = Sequence[Mapping[str, Any]]
NOT_MEASURES = ("cell", "seed", "run", "error")
_SHARES = ("success", "late_success", "crash", "spl", "correlation")
_OUTCOMES = ("success", "spl", "found_goal_at", "return")
_PROBES = ("KNN-MSE", "linear R2", "nonlinear R2", "correlation", "r2_")


def summary_rows(rows: Rows) -> list[dict[str, Any]]:
    """The mean with its 95% t-interval, over the seeds that have a value: a goal may never be found."""
    summary = []
    for cell in dict.fromkeys(row["cell"] for row in rows):
        own = [row for row in rows if row["cell"] == cell]
        for measure in dict.fromkeys(name for row in own for name in row if name not in NOT_MEASURES):
            values = [row[measure] for row in own if row.get(measure) is not None]
            figures = {}
            if values:
                figures = {"median": np.median(values), "min": min(values), "max": max(values)}
                figures["mean"] = mean = np.mean(values)
            if len(values) > 1:
                reach = stats.t.ppf(0.975, len(values) - 1) * np.std(values, ddof=1) / np.sqrt(len(values))
                low, high = np.clip([mean - reach, mean + reach], *_range_of(measure))
                figures |= {"low_95": low, "high_95": high}
            head = {"cell": cell, "measure": measure, "seeds": len(values), "of": len(own)}
            summary.append(head | {name: round(float(value), 4) for name, value in figures.items()})
    return summary


def table_of(rows: Rows) -> list[dict[str, str]]:
    """A line for each cell, with the intervals of the outcomes and the means of the probes."""
    summary = {(row["cell"], row["measure"]): row for row in summary_rows(rows)}
    return [
        {"variant": cell}
        | {name: _shown(summary.get((cell, name))) for name in _measures(rows, _OUTCOMES + _PROBES)}
        for cell in dict.fromkeys(row["cell"] for row in rows)
    ]


def markdown_of(table: list[dict[str, str]]) -> str:
    lines = [list(table[0]), ["---"] * len(table[0]), *(row.values() for row in table)]
    escaped = (
        (re.sub(r"([\\`*\[\]<>|&$~])", r"\\\1", " ".join(cell.split())) for cell in line) for line in lines
    )
    return "".join(f"| {' | '.join(line)} |\n" for line in escaped)


def plot_of(rows: Rows) -> Figure:
    """A dot for each seed, and a bar for the interval."""
    cells, measures = (
        list(dict.fromkeys(row["cell"] for row in rows)),
        _measures(rows, (*_OUTCOMES, "KNN-MSE")),
    )
    figure = Figure(figsize=(3 + 3 * len(measures), 1.2 + 0.25 * min(len(cells), 200)), layout="constrained")
    panels, summary = (
        figure.subplots(1, max(len(measures), 1), sharey=True, squeeze=False)[0],
        summary_rows(rows),
    )
    for axes, measure in zip(panels, measures, strict=False):
        dots = [(row[measure], cells.index(row["cell"])) for row in rows if row.get(measure) is not None]
        axes.plot(*np.reshape(dots, (-1, 2)).T, ".", color="black", markersize=4, zorder=3)
        for row in summary:
            if row["measure"] == measure and "low_95" in row:
                axes.plot(
                    [row["low_95"], row["high_95"]],
                    2 * [cells.index(row["cell"])],
                    color="C0",
                    linewidth=6,
                    alpha=0.5,
                    solid_capstyle="butt",
                )
        axes.set_xlabel(measure, parse_math=False)
        axes.set_xlim((-0.02, 1.02) if measure.startswith(_SHARES) else None)
        axes.grid(alpha=0.3)
    panels[0].set_yticks(range(len(cells)), [cell[:60] for cell in cells], parse_math=False)
    panels[0].set_ylim(len(cells) - 0.5, -0.5)
    return figure


def _measures(rows: Rows, starts: tuple[str, ...]) -> list[str]:
    names = dict.fromkeys(name for row in rows for name in row)
    return [name for start in starts for name in names if name.startswith(start)]


def _range_of(measure: str) -> tuple[float, float]:
    if measure.startswith(_SHARES):
        return 0.0, 1.0
    return (-np.inf, 1.0) if "r2" in measure.lower() else (-np.inf if measure == "return" else 0.0, np.inf)


def _shown(row: Mapping[str, Any] | None) -> str:
    if not (row and row["seeds"]):
        return "none"
    form = ".0%" if row["measure"].startswith("success") else ".0f" if abs(row["mean"]) >= 100 else ".2f"
    text = f"{row['mean']:{form}}"
    if row["measure"].startswith(_OUTCOMES) and row["seeds"] > 1:
        text += f" ({row['low_95']:{form}} to {row['high_95']:{form}})"
    return text + " on {seeds} of {of} seeds".format(**row) * (row["seeds"] < row["of"])
