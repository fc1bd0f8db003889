"""Rooms that have changed since the robot explored them."""

from pathlib import Path
from typing import Any

from srl_nav.sim.world import World, load_world
from srl_nav.sim.world_file import WorldFile

# What is tried: where the robot explored, where it drives, and what else is different.
CHANGES: dict[str, tuple[str, str, dict[str, Any]]] = {
    "a wardrobe": ("obstacle", "wardrobe", {}),
    "the box moved to its mirror place": ("obstacle", "mirrored", {}),
    "the bin gone": ("white_room", "no_bin", {}),
    "a person added": ("white_room", "person", {}),
    "a frozen camera, in obstacle": ("obstacle", "obstacle", {"frozen": True}),
    "a frozen camera, in large": ("large", "large", {"frozen": True}),
    "a dark camera, in large": ("large", "large", {"sim.light": 0.0}),
    "wall colours rotated, in obstacle": ("obstacle", "rotated", {}),
    "one wall painted like the next, in large": ("large", "repainted", {}),
    "another home": ("home_0", "home_1", {}),
    "a similar room": ("obstacle", "white_room", {}),
}


def variant(name: str) -> World | None:
    obstacle = load_world("obstacle", 0.24).layout.model_dump(by_alias=True, exclude_none=True)
    walls, colours = obstacle["walls"], [wall["color"] for wall in obstacle["walls"]]
    corners = [(2, -1.5), (2, 1.5), (-2, 1.5), (-2, -1.5)]
    white = [{"from": corners[i - 1], "to": corners[i], "height": 2.4, "color": "white"} for i in range(4)]
    bin_ = {"cylinder": 0.15, "at": (1.6, 1.1), "height": 0.4, "color": "gray"}
    person = {
        "cylinder": 0.17,
        "at": (-1.45, -0.95),
        "height": 1.7,
        "color": "gray",
    }  # near the bin's mirror image
    wardrobe = {"box": (0.5, 3), "at": (-1.75, 0), "height": 1.5, "color": "brown"}
    layouts = {
        "wardrobe": obstacle | {"obstacles": [*obstacle["obstacles"], wardrobe]},
        "mirrored": obstacle | {"obstacles": [obstacle["obstacles"][0] | {"at": (-0.7, 0.6)}]},
        "rotated": obstacle | {"walls": [wall | {"color": colours[i - 1]} for i, wall in enumerate(walls)]},
        "repainted": {"walls": [walls[0] | {"color": colours[1]}, *walls[1:]]},
        "white_room": {"walls": white, "obstacles": [bin_]},
        "no_bin": {"walls": white},
        "person": {"walls": white, "obstacles": [bin_, person]},
    }
    return World(WorldFile.model_validate(layouts[name]), Path(name), 0.24) if name in layouts else None
