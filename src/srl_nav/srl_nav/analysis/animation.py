"""A short film of an agent driving from goal to goal."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from PIL import Image

from srl_nav.analysis.plan import draw_plan
from srl_nav.evaluation.rollout import SteppedEpisode, Trip, rollout
from srl_nav.evaluation.trials import drive_trip, trip_ends
from srl_nav.geometry.poses import between, from_frame
from srl_nav.navigation.agent import Agent
from srl_nav.navigation.map_agent import MapAgent
from srl_nav.params.schema import Params
from srl_nav.sim.env import NavigationEnv
from srl_nav.sim.people import legs_of
from srl_nav.sim.simulator import Simulator
from srl_nav.sim.world import World
from srl_nav.task.decision import Decision
from srl_nav.task.seeds import Purpose, episode_seed

_GOALS = 4
_MAX_FRAMES = 240


class _Moment(NamedTuple):
    number: int
    pose: Any
    goal: np.ndarray
    image: np.ndarray
    outcome: str
    legs: np.ndarray = np.zeros((0, 2))


def film_tour(agent: Agent, world: World, params: Params, seed: int, out: Path) -> None:
    """One unbroken drive from home. It ends early at a failure, which the last frame names."""
    figure = Figure(figsize=(6.4, 3.9), dpi=80, layout="constrained")
    canvas = FigureCanvasAgg(figure)
    plan, view = figure.subplots(1, 2, width_ratios=[1.7, 1])
    draw_plan(plan, world)
    body = plan.add_patch(Circle((0, 0), params.robot.radius, color="tab:cyan", alpha=0.6))
    (trail,), (nose,) = plan.plot([], [], color="tab:blue", linewidth=1), plan.plot([], [], color="black")
    (star,) = plan.plot([], [], "*", color="tab:red", markersize=14)
    (people,) = plan.plot([], [], "o", color="tab:orange", markersize=4)
    camera = view.imshow(np.zeros((24, 32, 3), np.uint8))
    view.set(title="Camera", xticks=[], yticks=[])
    changing = [trail, body, nose, star, people, camera, plan.set_title("Goal 1")]
    for artist in changing:
        artist.set_animated(True)
    canvas.draw()
    background = canvas.copy_from_bbox(figure.bbox)

    frames: list[Image.Image] = []
    tour = (
        _trips(agent, world, params, seed)
        if isinstance(agent, MapAgent)
        else _episodes(agent, world, params, seed)
    )
    moments = list(tour)
    path, stride = np.array([moment.pose[:2] for moment in moments]), math.ceil(len(moments) / _MAX_FRAMES)
    for index, (number, pose, goal, image, outcome, legs) in enumerate(moments):
        if index % stride and not outcome:
            continue
        body.set(center=pose[:2])
        trail.set_data(*path[: index + 1].T)
        nose.set_data(*from_frame(pose, [(0, 0), (params.robot.radius, 0)]).T)
        star.set_data([goal[0]], [goal[1]])
        people.set_data(*legs.T)
        camera.set_data(image)
        plan.title.set_text(f"Goal {number}" + (f": {outcome}" if outcome else ""))
        canvas.restore_region(background)
        for artist in changing:
            figure.draw_artist(artist)
        frames.append(Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB"))
    frames[0].save(out, save_all=True, append_images=frames[1:], duration=120, loop=0)


def _trips(agent: MapAgent, world: World, params: Params, seed: int) -> Iterator[_Moment]:
    rng, robot, navigator = (
        np.random.default_rng(episode_seed(Purpose.EVALUATION, seed, 0)),
        Simulator(world, params),
        agent.new_pilot(),
    )
    robot.reset(world.home, rng)
    navigator.set_pose(*between(world.frame(params), world.home))
    for number in range(1, _GOALS + 1):
        trip = Trip(robot, world, params, trip_ends(agent, world, params, rng, robot.pose)[1])
        for _ in drive_trip(navigator, trip):
            legs = legs_of(robot.people)[:, :2]
            yield _Moment(number, robot.pose, trip.true_goal, trip.observation.image, trip.outcome, legs)
        if trip.outcome != "success" or params.task.goal == "fixed":
            return


def _episodes(agent: Agent, world: World, params: Params, seed: int) -> Iterator[_Moment]:
    env, pose = NavigationEnv(world, params), np.array(world.home)

    def decide(running: list[SteppedEpisode]) -> list[Decision]:
        seen, pilot = running[0].observation, agent.new_pilot()
        pilot.go_to(*running[0].goal)
        return [pilot.step(seen, tracker.update(seen))]

    for number in range(1, _GOALS + 1):
        episode = SteppedEpisode(env, episode_seed(Purpose.EVALUATION, seed, number), {"pose": pose})
        tracker = agent.new_tracker()
        for _ in rollout([episode], decide):
            yield _Moment(
                number, pose := episode.pose, episode.true_goal, episode.observation.image, episode.outcome
            )
        if episode.outcome != "success" or params.task.goal == "fixed":
            return
