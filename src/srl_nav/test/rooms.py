"""Small worlds and settings that the tests share."""

from pathlib import Path

from srl_nav.sim.world import World
from srl_nav.sim.world_file import WorldFile

QUICK = {"training.steps": 600, "training.check_episodes": 0, "motion.batches": 600, "practice.updates": 1500}
TINY = {"training.steps": 200, "training.check_episodes": 0, "motion.batches": 250, "practice.updates": 50}


def as_options(settings):
    return [part for key, value in settings.items() for part in ("--set", f"{key}={value}")]


def square(half=1.0, colours=("red", "green", "yellow", "purple"), **more):
    corners = [[half, -half], [half, half], [-half, half], [-half, -half]]
    walls = [{"from": corners[i], "to": corners[(i + 1) % 4], "color": colours[i]} for i in range(4)]
    return {"walls": walls + more.pop("walls", []), **more}


def world_of(layout):
    return World(WorldFile.model_validate(layout), Path("test.yaml"), 0.24)
