"""A short film of an agent driving from goal to goal."""

from pathlib import Path

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from PIL import Image

from srl_nav.analysis.plan import draw_plan
from srl_nav.geometry.poses import between, from_frame, to_frame
from srl_nav.navigation.agent import Agent
from srl_nav.params.schema import Params
from srl_nav.sensing.observation import observe
from srl_nav.sim.simulator import Simulator
from srl_nav.sim.world import World
from srl_nav.task.episode import Episode
from srl_nav.task.seeds import Purpose, episode_seed

_GOALS = 6
_MAX_FRAMES = 150


def film_tour(agent: Agent, world: World, params: Params, seed: int, out: Path) -> None:
    """One unbroken drive from home. It ends early at a crash or a timeout, which the last frame names."""
    figure = Figure(figsize=(6.4, 3.9), dpi=80, layout="constrained")
    canvas = FigureCanvasAgg(figure)
    plan, view = figure.subplots(1, 2, width_ratios=[1.7, 1])
    draw_plan(plan, world)
    body = plan.add_patch(Circle((0, 0), params.robot.radius, color="tab:cyan", alpha=0.6))
    (trail,), (nose,) = plan.plot([], [], color="tab:blue", linewidth=1), plan.plot([], [], color="black")
    (star,) = plan.plot([], [], "*", color="tab:red", markersize=14)
    camera = view.imshow(np.zeros((24, 32, 3), np.uint8))
    view.set(title="Camera", xticks=[], yticks=[])
    plan.set_title("Goal 1")
    canvas.draw()
    figure.set_layout_engine("none")

    rng, simulator = (
        np.random.default_rng(episode_seed(Purpose.EVALUATION, seed, 0)),
        Simulator(world, params),
    )
    simulator.reset(world.home, rng)
    agent.reset()
    frames: list[Image.Image] = []
    path = [simulator.pose[:2]]
    for number in range(1, _GOALS + 1):
        _, goal = world.place(rng, simulator.pose, params.task.goal)
        episode, outcome = Episode(params.task, goal, world.diagonal), None
        while outcome is None and len(frames) < _MAX_FRAMES:
            observation = observe(simulator.image(), simulator.scan(), simulator.odom)
            if params.sees_true_pose:
                observation = observation._replace(true_pose=between(world.home, simulator.pose))
            simulator.execute(*agent.command(agent.greedy(observation, to_frame(world.home, goal))).tolist())
            _, outcome = episode.judge(simulator.pose, simulator.crashed)
            path.append(simulator.pose[:2])
            body.set(center=path[-1])
            trail.set_data(*np.transpose(path))
            nose.set_data(*from_frame(simulator.pose, [(0, 0), (params.robot.radius, 0)]).T)
            star.set_data([goal[0]], [goal[1]])
            camera.set_data(observation.image)
            plan.set_title(f"Goal {number}" + (f": {outcome}" if outcome else ""))
            canvas.draw()
            frames.append(Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB"))
        if outcome != "success" or params.task.goal == "fixed":
            break
    frames[0].save(out, save_all=True, append_images=frames[1:], duration=120, loop=0)
