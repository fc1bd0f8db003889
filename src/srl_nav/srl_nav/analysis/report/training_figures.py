"""How training went."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from srl_nav.analysis.report.analysis import Analysis
from srl_nav.analysis.training_metrics import WINDOW, moving_average


def learning_curves(analyses: Sequence[Analysis]) -> Figure | None:
    """Runs are numbered in the legend, as in the page's table."""
    if not any(each.tables["episodes"] and not each.params.makes_map for each in analyses):
        return None  # one exploring drive has no curve
    figure = Figure(figsize=(12, 3.4), layout="constrained")
    returns, success, crashes = panels = figure.subplots(1, 3, sharex=True)
    for number, analysis in enumerate(analyses):
        colour, tables = f"C{number}", analysis.tables
        ended = [row for row in tables["episodes"] if row["outcome"] != "unfinished"]
        if analysis.params.makes_map or not ended:
            continue
        steps, outcomes = [row["total_steps"] for row in ended], np.array([row["outcome"] for row in ended])
        style = {"color": colour, "linewidth": 1, "marker": "." if len(ended) < WINDOW else ""}
        returns.plot(steps, moving_average([row["return"] for row in ended]), **style)
        success.plot(steps, moving_average(outcomes == "success"), **style)
        crash_ratio = np.cumsum(outcomes == "crash") / np.arange(1, len(ended) + 1)
        crashes.plot(steps, crash_ratio, label=f"{number + 1}. {analysis.name[:40]}", **style)
        checks = [[row[key] for row in tables["checks"]] for key in ("step", "success")]
        success.plot(*checks, "o", color=colour, markersize=4)
        for axes in panels:
            updates = [fit["step"] for fit in tables["fits"]]
            axes.vlines(updates, 0, 1, colour, "dotted", transform=axes.get_xaxis_transform(), linewidth=1)
    returns.set(title=f"Return, mean of {WINDOW} episodes", xlabel="Robot steps", xlim=(0, None))
    success.set(title="Success; dots are greedy checks", xlabel="Robot steps", ylim=(-0.03, 1.03))
    crashes.set(title="Crash ratio", xlabel="Robot steps", ylim=(-0.03, 1.03))
    if len(analyses) > 1:
        for label in crashes.legend(fontsize="small").get_texts() if crashes.lines else ():
            label.set_parse_math(False)
    return figure


def losses(analysis: Analysis) -> Figure | None:
    fits = analysis.tables["fits"]
    keys = dict.fromkeys(key for fit in fits for key in fit)
    names = [key for key in keys if key not in ("episode", "step")]
    if len(fits) < 2 or analysis.params.makes_map or not names:  # the page has them as a table
        return None
    figure = Figure(figsize=(min(12, 3 * len(names)), 2.5), layout="constrained")
    for axes, name in zip(figure.subplots(1, len(names), squeeze=False)[0], names, strict=True):
        axes.plot(*zip(*((fit["step"], fit[name]) for fit in fits if name in fit), strict=True), "o-")
        axes.set_title(name.replace("_", " "), parse_math=False)
        axes.set(xlabel="Robot steps", ylim=(0, None))
    return figure
