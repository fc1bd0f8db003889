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
        Path | None, typer.Option("--from", help="A run whose weights, parameters and world to start from.")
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
    request = Request(world, params, overrides, sim and sim.value, source)
    # A command that was killed before it made its folder can be repeated with --resume too.
    begun = resume and out and ((out / "run.json").exists() or request == Request())
    resolved, out, run, world_file, name, weights = (
        request.resumed(out) if begun and out else request.new_run(out, "small")
    )
    if world_file and name:
        room = load_world(world_file, resolved.robot.radius)
        room.name = name
    from srl_nav.recipes import recipe_for
    from srl_nav.training import loop

    recipe = recipe_for(resolved)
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
    if recipe.makes_map:
        _report_exploring(run)
    for check in run.read_table("checks")[-1:]:
        print(f"Last check: {float(check['success']):.0%} success in {check['episodes']} episodes")
    print(f"Saved {out} after {run.manifest['steps']:,} robot steps")


def _report_exploring(run: "Run") -> None:
    for fit in run.read_table("fits")[-1:]:
        if fit.get("floor"):
            print(f"Mapped {float(fit['floor']):.0f} m2")
    if steps := [row["total_steps"] for row in run.read_table("episodes") if row["outcome"] == "crash"]:
        print(
            f"It crashed while exploring, at step {', '.join(steps[:20])}: something may lie below its lidar"
        )


def _status(training: "Training") -> str:
    text = f"Step {training.learner.steps:,}, {training.status or f'episode {len(training.episodes) + 1:,}'}"
    return text + (f", last check {training.checks[-1]['success']:.0%}" if training.checks else "")
