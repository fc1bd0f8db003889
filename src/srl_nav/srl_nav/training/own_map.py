"""A run that drives on a user's own map at once, by lidar."""

from pathlib import Path

from srl_nav.errors import InputError
from srl_nav.mapping.map_server import read_map
from srl_nav.navigation.map_agent import MapAgent
from srl_nav.sim.map_import import import_map
from srl_nav.sim.world import World
from srl_nav.sim.world_file import WorldFile
from srl_nav.storage.model import Model
from srl_nav.storage.run_folder import Run
from srl_nav.training.recipe import Recipe


def model_of_map(recipe: Recipe, path: Path) -> Model:
    model = recipe.model_on(read_map(path, recipe.params.robot.lidar))
    agent = recipe.agent(model)
    if isinstance(agent, MapAgent) and not agent.costmap.floor.any():
        raise InputError(f"{path}: the robot fits nowhere on it; check negate and resolution")
    return model


def world_of_map(path: Path, radius: float) -> World:
    return World(WorldFile.model_validate(import_map(path, radius)), path, radius)


def save_run(out: Path, recipe: Recipe, model: Model, world: World | None) -> Run:
    run = Run.create(out, recipe.params, world, "map", annotations=recipe.annotations)
    run.save_model(model)
    run.note(status="complete", steps=0, episodes=0)
    return run
