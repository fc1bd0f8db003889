"""A run on the plan of its room."""

from collections.abc import Callable
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from srl_nav.analysis.figures import draw_paths
from srl_nav.analysis.map_picture import map_figure
from srl_nav.analysis.plan import draw_plan
from srl_nav.analysis.report.analysis import Analysis
from srl_nav.geometry.poses import from_frame

_HEXAGONS = 28


def room_panels(analysis: Analysis) -> Figure | None:
    home = analysis.world.home if analysis.world else (0.0, 0.0, 0.0)
    visited = analysis.visited
    panels: list[Callable[[Axes], None]] = []
    if visited is not None and len(visited):
        panels.append(partial(_coverage, visited))
    if analysis.trials:
        panels.append(partial(draw_paths, analysis.trials))
    if analysis.q_map:
        poses, q, goal = analysis.q_map
        panels.append(partial(_max_q, from_frame(home, poses), q, from_frame(home, goal)))
    if not panels:
        return None
    figure = Figure(figsize=(4.2 * len(panels), 3.8), layout="constrained")
    for axes, panel in zip(figure.subplots(1, len(panels), squeeze=False)[0], panels, strict=True):
        panel(axes)
        if analysis.world:
            draw_plan(axes, analysis.world)
    return figure


def own_map(analysis: Analysis) -> Figure | None:
    return map_figure(analysis.map) if analysis.map else None


def _coverage(visited: np.ndarray, axes: Axes) -> None:
    cells = axes.hexbin(*visited.T[:2], gridsize=_HEXAGONS, bins="log", mincnt=1)
    axes.figure.colorbar(cells, ax=axes, label="visits")
    axes.set_title("Coverage in training")


def _max_q(points: np.ndarray, q: np.ndarray, goal: np.ndarray, axes: Axes) -> None:
    cells = axes.hexbin(points[:, 0], points[:, 1], C=q, reduce_C_function=np.max, gridsize=_HEXAGONS)
    axes.figure.colorbar(cells, ax=axes)
    axes.plot(*goal, "r*", markersize=12)
    axes.set_title("Maximum Q, for the goal at the star")
