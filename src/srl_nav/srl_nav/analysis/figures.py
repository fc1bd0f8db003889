"""Pictures of a world, and of how an agent drove in it."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from srl_nav.analysis.plan import draw_plan
from srl_nav.analysis.state_metrics import principal_components
from srl_nav.evaluation.trial import Trial
from srl_nav.geometry.poses import from_frame
from srl_nav.params.loading import override
from srl_nav.params.schema import Params
from srl_nav.sensing.observation import observe
from srl_nav.sensing.scan import scan_points
from srl_nav.sim.simulator import Simulator
from srl_nav.sim.world import World

_PATHS_DRAWN = 30
_OUTCOME_COLOURS = {"success": "tab:green", "crash": "tab:red", "false_arrival": "tab:purple"}


def draw_world(world: World, params: Params, out: Path) -> None:
    """The plan with the lidar's hits from the start, the camera's frame, and what the encoder gets."""
    simulator = Simulator(world, override(params, {"sim.image_scale": 20}))
    frame = simulator.image()
    observation = observe(frame, simulator.scan(), simulator.odom)
    figure = Figure(figsize=(11, 6), layout="constrained")
    axes = figure.subplot_mosaic([["plan", "camera"], ["plan", "reduced"]], width_ratios=[1.6, 1])
    plan, (x, y, _) = axes["plan"], world.home
    draw_plan(plan, world)
    hits = from_frame(world.home, scan_points(observation.scan, params.robot.lidar))
    plan.scatter(hits[:, 0], hits[:, 1], s=18, color="white", edgecolor="black", zorder=3, label="lidar")
    plan.add_patch(Circle((x, y), params.robot.radius, color="tab:cyan", alpha=0.5, label="start"))
    plan.plot(*from_frame(world.home, [(0, 0), (params.robot.radius, 0)]).T, color="black")
    if world.layout.goal:
        plan.add_patch(Circle(world.layout.goal, params.task.goal_radius, color="tab:red", label="goal"))
    plan.set_title(world.name, parse_math=False)
    figure.legend(loc="outside lower left", ncols=3)
    for name, title, image in (
        ("camera", "Camera", frame),
        ("reduced", "Encoder's input", observation.image),
    ):
        axes[name].imshow(image, interpolation="nearest")
        axes[name].set(title=title, xticks=[], yticks=[])
    figure.savefig(out, dpi=100)


def draw_paths(trials: list[Trial], plan: Axes) -> None:
    for trial in trials[:_PATHS_DRAWN]:
        path, colour = np.array(trial.poses)[:, :2], _OUTCOME_COLOURS.get(trial.outcome, "tab:orange")
        plan.plot(*path.T, color=colour, linewidth=1, marker="o", markersize=3, markevery=[0])
        plan.plot(*trial.goal, marker="*", color="black", markersize=6)
    low = np.concatenate([trial.low_things for trial in trials[:_PATHS_DRAWN]])
    plan.plot(*low.T, ".", color="magenta", markersize=2, zorder=4)
    plan.set_title(
        "Paths from dot to star; green arrived" + "\nMagenta: low things that it saw" * bool(len(low))
    )


def draw_trials(world: World, params: Params, trials: list[Trial], title: str, out: Path) -> None:
    """Paths on the plan, and the states along all of them coloured by the true position."""
    figure = Figure(figsize=(14, 4.8), layout="constrained")
    figure.suptitle(title)
    plan, *state_axes = figure.subplots(1, 3)
    draw_plan(plan, world)
    draw_paths(trials, plan)

    poses = np.concatenate([trial.poses[:-1] for trial in trials])
    states = np.concatenate([trial.states for trial in trials])
    labels = ("state x (m)", "state y (m)")
    if not params.state_is_pose:
        labels = ("first principal component", "second principal component")
        states, _ = principal_components(states)
    for axes, name, truth in zip(state_axes, "xy", poses.T, strict=False):
        dots = axes.scatter(states[:, 0], states[:, 1], c=truth, s=4, rasterized=True)
        figure.colorbar(dots, label=f"true {name} (m)")
        axes.set(title=f"The state, coloured by true {name}", xlabel=labels[0], ylabel=labels[1])
    figure.savefig(out, dpi=90)
