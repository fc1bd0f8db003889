"""`srl-nav bench`."""

import multiprocessing
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from importlib.util import find_spec
from typing import Annotated, Any

import typer

from srl_nav.cli.options import WORLD_HELP


def bench(
    world: Annotated[str, typer.Option(help=f"Where the simulators are timed: {WORLD_HELP}")] = "obstacle",
    race_limit: Annotated[
        float, typer.Option(min=0, help="Seconds that each side has to learn `small`; 0 skips that race.")
    ] = 300,
    seed: Annotated[int, typer.Option(min=0, max=2**31 - 1, help="The race's training seed.")] = 0,
) -> None:
    """Measure our speed beside ir-sim's and Stable-Baselines3's, on the same cores."""
    from srl_nav.experiments.speed import ours, peers
    from srl_nav.params.schema import Params
    from srl_nav.sensing.scan import BEAMS
    from srl_nav.sim.world import load_world

    has_irsim, has_sb3 = find_spec("irsim"), find_spec("stable_baselines3")
    if not (has_irsim and has_sb3):
        print('For the peers\' figures, run: pip install ".[bench]"')
    load_world(world, Params().robot.radius)
    few, whole = (
        _alone(peers.simulator_steps, world, beams) if has_irsim else None
        for beams in (BEAMS, Params().sim.lidar_beams)
    )
    _show("Simulator steps a second", _alone(ours.simulator_steps, world), "ir-sim", few)
    _show("The same, as a vector environment", _alone(ours.vector_steps, world), "ir-sim", few)
    _show("The same, with whole scans", _alone(ours.whole_scan_steps, world), "ir-sim", whole)
    for at_once in (50, 1):
        their_updates = _alone(peers.q_updates, at_once) if has_sb3 else None
        _show(f"Q updates a second, {at_once} a call", _alone(ours.q_updates, at_once), "SB3", their_updates)
    print(f"--help: {ours.help_seconds():.2f} s", flush=True)
    if not race_limit:
        return
    finish, delay = _alone(ours.race, seed, race_limit)
    print(f"Observation to action: {delay:.2f} ms", flush=True)
    theirs = _alone(peers.race, seed, race_limit) if has_sb3 else None
    _show("Robot steps to 90%", finish.steps, "SB3", theirs and theirs.steps)
    _show("Seconds to 90%", finish.seconds, "SB3", theirs and theirs.seconds)
    print(f"Best check: {finish.success:.0%}" + (f"; SB3 {theirs.success:.0%}" if theirs else ""))


def _alone(measure: Callable[..., Any], *arguments: Any) -> Any:
    """In a fresh process, so that TensorFlow and PyTorch never share one."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(measure, *arguments).result()


def _show(work: str, figure: float, peer: str, theirs: float | None) -> None:
    beside = f"; {peer} {theirs:,.0f}; ratio {figure / theirs:.2f}" if theirs else ""
    print(f"{work}: {figure:,.0f}{beside}", flush=True)
