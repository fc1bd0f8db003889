"""`srl-nav eval`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from srl_nav.cli.options import WORLD_HELP, GoalOption, StartOption, placements


def evaluate(
    run: Annotated[Path, typer.Argument(help="A run folder.")],
    world: Annotated[str | None, typer.Option(help=f"{WORLD_HELP} By default the run's.")] = None,
    start: StartOption = None,
    goal: GoalOption = None,
    episodes: Annotated[int, typer.Option(min=1, max=100_000)] = 200,
    seed: Annotated[int, typer.Option(min=0, max=2**31 - 1, help="Chooses the episodes.")] = 0,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    picture: Annotated[
        Path | None, typer.Option(help="Draw the paths and learned state to this file.")
    ] = None,
    animation: Annotated[Path | None, typer.Option(help="Film a drive to several goals as this GIF.")] = None,
) -> None:
    """Score a run's agent: greedy, with no guard, on episodes that training never saw."""
    from srl_nav.analysis.files import require_picture_path
    from srl_nav.params.loading import override
    from srl_nav.sim.world import load_world
    from srl_nav.training.run_folder import Run

    if picture:
        require_picture_path(picture)
    if animation:
        require_picture_path(animation, (".gif",))
    stored = Run.open(run)
    model = stored.load_model()
    params = override(model.params, placements(start, goal))
    room = load_world(world or stored.world_file, params.robot.radius)

    from srl_nav.training.agent import Agent
    from srl_nav.training.evaluation import run_trials
    from srl_nav.training.trial import summarise

    agent = Agent.from_model(model)
    trials = run_trials(agent, room, params, episodes, seed)
    score = summarise(trials)
    line = (
        "{episodes} episodes: success {success:.1%}, crash {crash:.1%}, timeout {timeout:.1%}, SPL {spl:.2f}"
    )
    print(json.dumps(score) if as_json else line.format(**score))
    if picture:
        from srl_nav.analysis.figures import draw_trials

        draw_trials(room, params, trials, line.format(**score), picture)
    if animation:
        from srl_nav.analysis.animation import film_tour

        film_tour(agent, room, params, seed, animation)
