"""A run on the plan of its room."""

from collections.abc import Callable
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from srl_nav.analysis.figures import draw_paths
from srl_nav.analysis.plan import draw_plan
from srl_nav.analysis.report.analysis import Analysis
from srl_nav.geometry.poses import from_frame
from srl_nav.sensing.scan import scan_points

_HEXAGONS = 28


def room_panels(analysis: Analysis) -> Figure | None:
    home = analysis.world.home if analysis.world else (0.0, 0.0, 0.0)
    visited = analysis.visited
    if visited is None and analysis.learned:
        visited = from_frame(home, analysis.learned[0])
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
        elif analysis.surfaces is not None:
            axes.scatter(*analysis.surfaces.T, s=2, color="black")
            axes.set(aspect="equal", xlabel="x (m)", ylabel="y (m)")
    return figure


def scans_at_learned_poses(analysis: Analysis) -> Figure | None:
    if not analysis.learned:
        return None
    poses, scans = analysis.learned
    points = from_frame(poses[:, None], scan_points(scans, analysis.params.robot.lidar_x)).reshape(-1, 2)
    figure = Figure(figsize=(5, 4.6), layout="constrained")
    axes = figure.subplots()
    axes.plot(*points.T, ",", color="black", alpha=0.4)
    axes.plot(*poses.T[:2], ".", markersize=2, label="learned pose")
    axes.plot(0, 0, "r^", label="home")
    axes.set(aspect="equal", xlabel="x (m)", ylabel="y (m)")
    figure.legend(loc="outside lower center", ncols=2)
    return figure


def _coverage(visited: np.ndarray, axes: Axes) -> None:
    cells = axes.hexbin(*visited.T[:2], gridsize=_HEXAGONS, bins="log", mincnt=1)
    axes.figure.colorbar(cells, ax=axes, label="visits")
    axes.set_title("Coverage in training")


def _max_q(points: np.ndarray, q: np.ndarray, goal: np.ndarray, axes: Axes) -> None:
    cells = axes.hexbin(points[:, 0], points[:, 1], C=q, reduce_C_function=np.max, gridsize=_HEXAGONS)
    axes.figure.colorbar(cells, ax=axes)
    axes.plot(*goal, "r*", markersize=12)
    axes.set_title("Maximum Q, for the goal at the star")
