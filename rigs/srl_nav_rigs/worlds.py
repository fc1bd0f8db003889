"""Worlds from dictionaries."""

from pathlib import Path

from srl_nav.sim.world import World
from srl_nav.sim.world_file import WorldFile


def square(half=1.0, colours=("red", "green", "yellow", "purple"), **more):
    corners = [[half, -half], [half, half], [-half, half], [-half, -half]]
    walls = [{"from": corners[i], "to": corners[(i + 1) % 4], "color": colours[i]} for i in range(4)]
    return {"walls": walls + more.pop("walls", []), **more}


def world_of(layout, radius=0.24):
    return World(WorldFile.model_validate(layout), Path("test.yaml"), radius)
