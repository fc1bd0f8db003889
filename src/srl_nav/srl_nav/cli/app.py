"""The command tree, and the one place where faults become a line and an exit status."""

import signal
import sys

import typer

from srl_nav.cli import (
    bench,
    collect,
    doctor,
    encode,
    evaluate,
    export,
    fit,
    go,
    maps,
    pair,
    places,
    report,
    study,
    swap,
    train,
    train_floor,
    train_policy,
    world,
)
from srl_nav.errors import SrlNavError
from srl_nav.process import configure_process

app = typer.Typer(
    help="Teach a TurtleBot3 to navigate from its camera and lidar.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command("train")(train.train)
app.command("train-policy")(train_policy.train_policy)
app.command("train-floor")(train_floor.train_floor)
app.command("eval")(evaluate.evaluate)
app.command("collect")(collect.collect)
app.command("fit-encoder")(fit.fit_encoder)
app.command("fit-policy")(fit.fit_policy)
app.command("encode")(encode.encode)
app.command("export")(export.export)
app.command("swap")(swap.swap)
app.command("go")(go.go)
app.command("bench")(bench.bench)
app.command("doctor")(doctor.doctor)
app.command("pair")(pair.pair)
app.command("report")(report.report)
app.command("study")(study.study)
app.command("compare")(study.compare)
app.add_typer(world.app, name="world")
app.add_typer(maps.app, name="map")
app.add_typer(places.app, name="places")


def main() -> None:
    configure_process()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # save the run, as for Ctrl-C
    try:
        app()
    except (SrlNavError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(1)
