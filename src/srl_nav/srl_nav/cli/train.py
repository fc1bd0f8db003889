"""`srl-nav train`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from srl_nav.cli.options import (
    WORLD_HELP,
    GoalOption,
    SeedOption,
    SetOption,
    SimOption,
    StartOption,
    placements,
    seeded,
)
from srl_nav.errors import InputError

if TYPE_CHECKING:
    from srl_nav.storage.run_folder import Run
    from srl_nav.training.bookkeeping import Training


def train(
    world: Annotated[str | None, typer.Option(help=f"{WORLD_HELP} By default small.")] = None,
    params: Annotated[
        str | None, typer.Option(help="default, classical, thesis, burger or a parameter file.")
    ] = None,
    settings: SetOption = None,
    start: StartOption = None,
    goal: GoalOption = None,
    steps: Annotated[
        int | None,
        typer.Option(min=1, help="Robot steps to learn from; by default until the place is mapped."),
    ] = None,
    episodes: Annotated[int | None, typer.Option(min=1, help="Episodes to learn from.")] = None,
    seed: SeedOption = None,
    sim: SimOption = None,
    out: Annotated[Path | None, typer.Option(help="A new run folder; by default under runs/.")] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Finish the run in --out.")] = False,
    source: Annotated[
        Path | None, typer.Option("--from", help="A run whose map to extend, or whose weights to start from.")
    ] = None,
    own_map: Annotated[
        Path | None,
        typer.Option(
            "--map", help="A map_server map to drive on, with no exploring unless --steps asks for it."
        ),
    ] = None,
    places: Annotated[
        Path | None, typer.Option(help="A file of places and keep-out zones; by default that of --from.")
    ] = None,
    freeze_encoder: Annotated[
        bool, typer.Option("--freeze-encoder", help="With --from, train the policy alone.")
    ] = False,
) -> None:
    """Train an agent in a simulator."""
    from srl_nav.cli.progress import ProgressDisplay
    from srl_nav.params.loading import parse_settings
    from srl_nav.sim.world import load_world
    from srl_nav.training.request import Request

    if steps and episodes:
        raise InputError("give --steps or --episodes, not both")
    if resume and not out:
        raise InputError("--resume: name the run with --out")
    overrides: dict[str, Any] = parse_settings(settings or []) | placements(start, goal) | seeded(seed)
    if steps or episodes:
        overrides |= {"training.steps": steps or 0, "training.episodes": episodes or 0}
    if freeze_encoder:
        overrides["representation.frozen"] = True
    if own_map and source:
        raise InputError("give --map or --from, not both")
    if own_map:
        overrides["task.frame"] = "world"
    request = Request(world, params, overrides, sim and sim.value, source, places)
    # A command that was killed before it made its folder can be repeated with --resume too.
    begun = resume and out and ((out / "run.json").exists() or request == Request())
    resolved, out, run, world_file, name, weights, annotations = (
        request.resumed(out) if begun and out else request.new_run(out, str(own_map or "small"))
    )
    if world_file and name and (world or not own_map):
        room = load_world(world_file, resolved.robot.radius)
        room.name = name
    from srl_nav.recipes import recipe_for
    from srl_nav.training import loop
    from srl_nav.training.own_map import model_of_map, save_run, world_of_map

    recipe = recipe_for(resolved, annotations)
    if own_map and not run:
        weights = model_of_map(recipe, own_map)
        room = room if world else world_of_map(own_map, resolved.robot.radius)
        if not resolved.step_limit:
            save_run(out, recipe, weights, room)
            return print(f"Saved {out}, which drives on {own_map} by lidar")
    with ProgressDisplay() as display:

        def on_step(training: "Training") -> None:
            display.show(_status(training), training.share_done)

        try:
            if run:
                loop.resume(run, recipe, on_step, display.show, display.say)
            else:
                run = loop.train(room, recipe, out, on_step, display.show, request.sim or "builtin", weights)
        except KeyboardInterrupt:
            display.say("Interrupted" + (f"; go on with --out {out} --resume" if out.exists() else ""))
            raise
    if recipe.params.makes_map:
        _report_exploring(run)
    for check in run.read_table("checks")[-1:]:
        print(f"Last check: {float(check['success']):.0%} success in {check['episodes']} episodes")
    if kept := run.manifest.get("kept_check"):
        print("Kept the best checked model: {success:.0%} success, after episode {episode:,}".format(**kept))
    print(f"Saved {out} after {run.manifest['steps']:,} robot steps")


def _report_exploring(run: "Run") -> None:
    for fit in run.read_table("fits")[-1:]:
        if fit.get("old_floor"):
            print(f"Extended the map from {float(fit['old_floor']):.0f} to {float(fit['floor']):.0f} m2")
        elif fit.get("floor"):
            anew = " afresh, as the old map does not show this place" if run.load_start() else ""
            print(f"Mapped {float(fit['floor']):.0f} m2{anew}")
    if steps := [row["total_steps"] for row in run.read_table("episodes") if row["outcome"] == "crash"]:
        print(
            f"It crashed while exploring, at step {', '.join(steps[:20])}: something may lie below its lidar"
        )


def _status(training: "Training") -> str:
    text = f"Step {training.learner.steps:,}, {training.status or f'episode {len(training.episodes) + 1:,}'}"
    return text + (f", last check {training.checks[-1]['success']:.0%}" if training.checks else "")
