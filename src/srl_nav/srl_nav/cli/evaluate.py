"""`srl-nav eval`."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from srl_nav.cli.options import WORLD_HELP, GoalOption, SetOption, SimOption, StartOption, placements

_FAILURES_SHOWN = 20


def evaluate(
    run: Annotated[Path, typer.Argument(help="A run folder.")],
    world: Annotated[str | None, typer.Option(help=f"{WORLD_HELP} By default the run's.")] = None,
    start: StartOption = None,
    goal: GoalOption = None,
    episodes: Annotated[int, typer.Option(min=1, max=100_000)] = 200,
    seed: Annotated[int, typer.Option(min=0, max=2**31 - 1, help="Chooses the episodes.")] = 0,
    sim: SimOption = None,
    settings: SetOption = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    picture: Annotated[
        Path | None, typer.Option(help="Draw the paths and learned state to this file.")
    ] = None,
    animation: Annotated[Path | None, typer.Option(help="Film a drive to several goals as this GIF.")] = None,
) -> None:
    """Score a run's agent: greedy, with no guard, on episodes that training never saw."""
    from srl_nav.analysis.files import require_picture_path
    from srl_nav.params.loading import override, parse_settings
    from srl_nav.params.relevance import Use, require_read
    from srl_nav.sim.world import load_world
    from srl_nav.storage.run_folder import Run

    if picture:
        require_picture_path(picture)
    if animation:
        require_picture_path(animation, (".gif",))
    stored = Run.open(run)
    model = stored.load_model()
    changes = parse_settings(settings or []) | placements(start, goal)
    params = override(model.params, changes)
    require_read(changes, params, Use.EVAL, sim.value if sim else "builtin")
    room = load_world(world or stored.world_file, params.robot.radius)
    if picture:
        room.require_not_a_texture(picture)

    from srl_nav.cli.progress import ProgressDisplay
    from srl_nav.evaluation.trial import failures, summarise
    from srl_nav.recipes import recipe_for

    recipe, trials = recipe_for(params, stored.load_annotations()), []
    agent = recipe.agent(model.driving_as(params))
    with ProgressDisplay() as display:
        for trial in recipe.trials(
            agent, room, episodes, seed, sim="gazebo" if sim == "gazebo" else "builtin"
        ):
            trials.append(trial)
            display.show("Scoring", len(trials) / episodes)
    score = summarise(trials)
    line = (
        "{episodes} episodes: success {success:.1%}, crash {crash:.1%}, timeout {timeout:.1%}, SPL {spl:.2f}"
    )
    if params.makes_map:
        line += ", false arrival {false_arrival:.1%}, gave up {gave_up:.1%}, time ratio {time_ratio:.2f}"
    print(json.dumps(score) if as_json else line.format(**score))
    for count, outcome, reason in failures(trials)[:_FAILURES_SHOWN]:
        if reason:
            print(f"{count} x {outcome.replace('_', ' ')}: {reason}", file=sys.stderr)
    if picture:
        from srl_nav.analysis.figures import draw_trials

        draw_trials(room, params, trials, line.format(**score), picture)
    if animation:
        from srl_nav.analysis.animation import film_tour

        film_tour(agent, room, params, seed, animation)
