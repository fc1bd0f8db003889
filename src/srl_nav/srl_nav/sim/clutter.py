"""Random things too low for the lidar, and random flat things that only look like obstacles."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from srl_nav.geometry.poses import from_frame
from srl_nav.sim.pictures import draw_pattern, rgb_of
from srl_nav.sim.world_file import PATTERNS

Part = dict[str, Any]


class Clutter:
    """Its parts are entries of a world file, and name the textures that gather in `pictures`."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng, self.pictures = rng, dict[str, np.ndarray]()

    def colour(self, near: str | None = None) -> str:
        rng = self._rng
        grey = rng.uniform(10, 250)
        colour = grey + rng.random() * (rng.uniform(0, 255, 3) - grey)
        if near:
            colour = rgb_of(near) * rng.normal(1, 0.08) * rng.normal(1, 0.02, 3)
        return "#" + bytes(colour.clip(0, 255).astype(np.uint8)).hex()

    def look(self, textured: float, colour: str | None = None, patterns: Sequence[str] = PATTERNS) -> Part:
        """`textured` is the chance of a pattern."""
        colour, name = colour or self.colour(), f"pattern_{len(self.pictures)}"
        if self._rng.random() >= textured:
            return {"color": colour}
        picture = draw_pattern(self._rng.choice(patterns), rgb_of(colour), self._rng)
        self.pictures[name] = np.rot90(picture, self._rng.integers(2)).copy()
        return {"color": colour, "texture": name}

    def low_thing(self, at: Sequence[float], height: float, look: Part) -> list[Part]:
        """A box, a can, a bar, a shoe, a dome or a few blocks."""
        rng, pose = self._rng, (*at, self._rng.uniform(-math.pi, math.pi))

        def box(ahead: float, left: float, size: Sequence[float], share: float = 1.0) -> Part:
            place = {"at": from_frame(pose, (ahead, left)).tolist(), "yaw": pose[2]}
            return place | look | {"box": list(size), "height": height * share}

        def cylinder(radius: float, share: float = 1.0) -> Part:
            return look | {"cylinder": radius, "at": list(at), "height": height * share}

        match rng.integers(7):
            case 0 | 1:
                return [box(0, 0, rng.uniform(0.07, 0.42, 2).tolist())]
            case 2:
                return [cylinder(rng.uniform(0.03, 0.16))]
            case 3:
                return [box(0, 0, (rng.uniform(0.3, 0.7), rng.uniform(0.04, 0.09)))]
            case 4:
                step, width = rng.uniform(0.025, 0.04), rng.uniform(0.07, 0.12)
                shares = enumerate((0.95, 1.0, 0.9, 0.75, 0.6, 0.5, 0.42, 0.3), -4)
                return [box(number * step, 0, (step, width), share) for number, share in shares]
            case 5:
                radius = rng.uniform(0.05, 0.13)
                return [
                    cylinder(radius * math.cos(up - 0.2), math.sin(up)) for up in np.linspace(0.3, 1.5, 6)
                ]
        side = rng.uniform(0.05, 0.1)
        spots = rng.permutation([(0, 0), (1.5, 0.2), (-0.3, 1.4), (-1.4, -0.6)])[: rng.integers(2, 5)] * side
        return [box(x, y, (side, side)) | {"color": self.colour()} for x, y in spots]

    def rug(self, at: Sequence[float], smallest: float = 0.5) -> Part:
        return self._area(at, smallest) | self.look(0.65)

    def patch(self, at: Sequence[float], smallest: float = 0.3) -> Part:
        light = self._rng.uniform(0.3, 0.8) if self._rng.random() < 0.5 else self._rng.uniform(1.3, 2.5)
        return self._area(at, smallest) | {"light": light}

    def sun(self) -> Part:
        azimuth, elevation, shade = self._rng.uniform((-math.pi, 0.45, 0.35), (math.pi, 1.4, 0.85)).tolist()
        return {"azimuth": azimuth, "elevation": elevation, "shade": shade}

    def _area(self, at: Sequence[float], smallest: float) -> Part:
        size = np.exp(self._rng.uniform(math.log(smallest), math.log(2.5), 2))
        return {"size": size.tolist(), "at": list(at), "yaw": self._rng.uniform(0, math.pi)}
