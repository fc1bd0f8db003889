"""`srl-nav train`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from srl_nav.cli.options import (
    WORLD_HELP,
    GoalOption,
    ParamsOption,
    SeedOption,
    SetOption,
    StartOption,
    placements,
    seeded,
)
from srl_nav.errors import InputError

if TYPE_CHECKING:
    from srl_nav.training.bookkeeping import Training


def train(
    world: Annotated[str, typer.Option(help=WORLD_HELP)] = "small",
    params: ParamsOption = "default",
    settings: SetOption = None,
    start: StartOption = None,
    goal: GoalOption = None,
    steps: Annotated[int | None, typer.Option(min=1, help="Robot steps to learn from.")] = None,
    episodes: Annotated[int | None, typer.Option(min=1, help="Episodes to learn from.")] = None,
    seed: SeedOption = None,
    out: Annotated[Path | None, typer.Option(help="A new run folder; by default under runs/.")] = None,
) -> None:
    """Train an agent in the simulator."""
    from srl_nav.cli.progress import ProgressDisplay
    from srl_nav.params.loading import load_params, parse_settings
    from srl_nav.sim.world import load_world, world_name
    from srl_nav.training.run_folder import require_unused, unused_path

    if steps and episodes:
        raise InputError("give --steps or --episodes, not both")
    overrides = parse_settings(settings or []) | placements(start, goal) | seeded(seed)
    if steps or episodes:
        overrides |= {"training.steps": steps or 0, "training.episodes": episodes or 0}
    resolved = load_params(params, world_name(world), overrides)
    room = load_world(world, resolved.robot.radius)
    out = out or unused_path(world_name(world))
    require_unused(out)

    from srl_nav.training import loop

    with ProgressDisplay() as display:
        try:
            run = loop.train(
                room, resolved, out, lambda now: display.show(_status(now), now.share_done), display.show
            )
        except KeyboardInterrupt:
            kept = "the agent so far" if (out / "model.npz").exists() else "no agent yet, only the drive"
            display.say(f"Interrupted; {out} holds {kept}" if out.exists() else "Interrupted")
            raise
    for check in run.read_table("checks")[-1:]:
        print(f"Last check: {float(check['success']):.0%} success in {check['episodes']} episodes")
    print(f"Saved {out} after {run.manifest['steps']:,} robot steps")


def _status(training: "Training") -> str:
    text = f"Step {training.learner.steps:,}, episode {len(training.episodes) + 1:,}"
    return text + (f", last check {training.checks[-1]['success']:.0%}" if training.checks else "")
