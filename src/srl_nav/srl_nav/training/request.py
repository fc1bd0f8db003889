"""What a user asked to train or to resume, by the command or by a launch file."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from srl_nav.errors import InputError
from srl_nav.params.loading import load_params, override, read_values, to_flat
from srl_nav.params.relevance import Use, require_file_read, require_read
from srl_nav.params.schema import Params
from srl_nav.storage.annotations import FILE_NAME, NO_ANNOTATIONS, Annotations
from srl_nav.storage.model import Model
from srl_nav.storage.run_folder import Run, annotations_at, model_at, require_unused, unused_path
from srl_nav.yaml_file import find_file

_CHOSEN_AT_LAUNCH = ("graph.", "guard.")


class Resolved(NamedTuple):
    params: Params
    out: Path
    run: Run | None = None  # if it is being resumed
    world: str | Path | None = None  # of a new run
    world_name: str | None = None
    start: Model | None = None
    annotations: Annotations = NO_ANNOTATIONS


@dataclass(frozen=True)
class Request:
    world: str | None = None
    recipe: str | None = None
    overrides: dict[str, Any] = field(default_factory=dict)
    sim: Any = None
    source: Path | None = None
    places: Path | None = None
    use: Use = Use.TRAIN
    implied: dict[str, Any] = field(default_factory=dict)  # overrides that the user did not type

    def new_run(self, out: Path | None, default_world: str | None) -> Resolved:
        """The gaps are filled from a recipe or from an earlier run."""
        start = model_at(self.source) if self.source else None
        earlier = Run.open(self.source) if self.source and self.source.is_dir() else None
        world = self.world or (earlier.world_file if earlier and default_world else default_world)
        name = Path(world).stem if world else None
        if earlier and world and not self.world:
            name = Path(earlier.manifest["world"]).name
        if self.recipe or start is None:
            frame = {"task.frame": start.params.task.frame} if start else {}
            params = load_params(self.recipe or "default", name, frame | self.implied | self.overrides)
            require_file_read(self.recipe, params, name)
        else:
            own: dict[str, Any] = {"representation.frozen": False}
            if self.world and not (earlier and _is_as_large(earlier, self.world, start.params)):
                own["task.reward_scale"] = 0.0  # one made for a smaller room would make crashing pay
            params = override(start.params, own | self.implied | self.overrides)
        require_read(self.overrides, params, self.use, self.sim or "builtin")
        annotations = annotations_at(self.source) if self.source else NO_ANNOTATIONS
        annotations = Annotations.load(self.places) if self.places else annotations
        out = out or unused_path(name or "robot")
        require_unused(out)
        return Resolved(params, out, None, world, name, start, annotations)

    def resumed(self, out: Path) -> Resolved:
        """Nothing needs to be given, and what is given must be what the run began with."""
        run = Run.open(out)
        stored, began_in = run.load_params(), run.manifest["world"]
        name, given = Path(self.world).stem if self.world else began_in, {}
        if self.recipe:  # only what its file sets, as the defaults may have changed since
            defaults, named = to_flat(Params()), read_values(find_file(self.recipe, "params"))
            values = to_flat(load_params(self.recipe, name)).items()
            given = {key: value for key, value in values if key in named or value != defaults[key]}
        params = override(stored, given | self.implied | self.overrides)
        had, wanted = (
            to_flat(stored) | {"--sim": run.simulator},
            to_flat(params) | {"--sim": self.sim or run.simulator},
        )
        advice = "resume without it, or start a new run --from this one"
        for key in had:
            if had[key] != wanted[key] and not key.startswith(_CHOSEN_AT_LAUNCH):
                raise InputError(f"{run.path}: it began with {key}={had[key]}, not {wanted[key]}; {advice}")
        if began_in and name != began_in:
            raise InputError(f"{run.path}: it began in {began_in}, not {name}; {advice}")
        if self.source and not run.load_start():
            raise InputError(f"{run.path}: it began from nothing, not --from {self.source}; {advice}")
        if self.places and Annotations.load(self.places).model_dump() != run.load_annotations().model_dump():
            raise InputError(f"{run.path}: it has other places than {self.places}; edit its {FILE_NAME}")
        return Resolved(params, run.path, run, annotations=run.load_annotations())


def _is_as_large(run: Run, world: str, params: Params) -> bool:
    from srl_nav.sim.world import load_world

    if run.manifest.get("world") is None:
        return False
    first, second = (load_world(each, params.robot.radius) for each in (run.world_file, world))
    return abs(first.diagonal / second.diagonal - 1) < 0.1
