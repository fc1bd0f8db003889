"""What a user asked to train, with the gaps filled from a recipe or from an earlier run."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from srl_nav.errors import InputError
from srl_nav.params.loading import load_params, override, to_flat
from srl_nav.params.schema import Params
from srl_nav.sim.world import World, load_world, world_name
from srl_nav.storage.model import Model
from srl_nav.storage.run_folder import Run, model_at


@dataclass(frozen=True)
class Request:
    world: str | None = None
    recipe: str | None = None
    overrides: dict[str, Any] = field(default_factory=dict)
    sim: Any = None
    source: Path | None = None

    def resolve(self) -> tuple[World, Params, Model | None]:
        """The world, the parameters, and the weights to start from."""
        start = model_at(self.source) if self.source else None
        earlier = Run.open(self.source) if self.source and self.source.is_dir() else None
        world = self.world or (earlier.world_file if earlier else "small")
        name = Path(earlier.manifest["world"]).name if earlier and not self.world else world_name(world)
        if self.recipe or start is None:
            params = load_params(self.recipe or "default", name, self.overrides)
        else:
            own: dict[str, Any] = {"representation.frozen": False}
            if self.world and not (earlier and _is_as_large(earlier, self.world, start.params)):
                own["task.reward_scale"] = 0.0  # one made for a smaller room would make crashing pay
            params = override(start.params, own | self.overrides)
        room = load_world(world, params.robot.radius)
        room.name = name
        return room, params, start

    def require_same_as(self, run: Run) -> None:
        """To resume, nothing needs to be given, and what is given must be what the run began with."""
        stored = run.load_params()
        name = world_name(self.world) if self.world else run.manifest["world"]
        asked = override(load_params(self.recipe, name) if self.recipe else stored, self.overrides)
        had = to_flat(stored) | {"--sim": run.simulator}
        wanted = to_flat(asked) | {"--sim": self.sim or run.simulator}
        advice = "resume without it, or start a new run --from this one"
        for key in had:
            if had[key] != wanted[key] and (
                key in self.overrides or not key.startswith(("graph.", "guard."))
            ):
                raise InputError(f"{run.path}: it began with {key}={had[key]}, not {wanted[key]}; {advice}")
        if self.world and name != run.manifest["world"]:
            raise InputError(f"{run.path}: it began in {run.manifest['world']}, not {name}; {advice}")
        if self.source and not run.load_start():
            raise InputError(f"{run.path}: it began from nothing, not --from {self.source}; {advice}")


def _is_as_large(run: Run, world: str, params: Params) -> bool:
    if run.manifest.get("world") is None:
        return False
    first, second = (load_world(each, params.robot.radius) for each in (run.world_file, world))
    return abs(first.diagonal / second.diagonal - 1) < 0.1
