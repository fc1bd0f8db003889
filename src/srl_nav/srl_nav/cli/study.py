"""`srl-nav study`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from srl_nav.cli.options import SetOption
from srl_nav.errors import SrlNavError


def study(
    name: Annotated[str, typer.Argument(metavar="NAME|FILE", help="A shipped study, or a study file.")],
    seeds: Annotated[int | None, typer.Option(min=1, help="Use seeds 0 to N-1, not the study's.")] = None,
    cluster: Annotated[str | None, typer.Option(metavar="ADDRESS", help="A running Ray cluster.")] = None,
    jobs: Annotated[int | None, typer.Option(min=1, help="Runs at a time; by default one a core.")] = None,
    settings: SetOption = None,
    out: Annotated[Path, typer.Option(help="The folder for runs and results.")] = Path("runs/studies"),
) -> None:
    """Train a grid of settings and seeds. Repeat the command to finish an interrupted study."""
    from srl_nav.experiments.study.executors import LocalCores, RayCluster
    from srl_nav.experiments.study.jobs import plan_study
    from srl_nav.experiments.study.results import run_rows, summary_rows
    from srl_nav.experiments.study.runner import run_jobs
    from srl_nav.params.loading import parse_settings
    from srl_nav.storage.tables import write_csv

    planned, runs = plan_study(name, seeds, parse_settings(settings or [])), out / "runs"
    executor = RayCluster(cluster, jobs) if cluster else LocalCores(jobs)
    runs.mkdir(parents=True, exist_ok=True)
    failures = run_jobs(planned, runs, executor, lambda line: typer.echo(line, err=True))
    rows, stem = run_rows(planned, runs, failures), Path(name).stem
    summary = summary_rows(rows)
    write_csv(out / f"{stem}.csv", rows)
    write_csv(out / f"{stem}.summary.csv", summary)
    for cell in dict.fromkeys(row["cell"] for row in summary):
        print(cell, *(_line(row) for row in summary if row["cell"] == cell), sep="\n")
    print(f"Wrote {out / stem}.csv and {stem}.summary.csv")
    if failures:
        raise SrlNavError(f"{len(failures)} of {len(planned)} runs failed; the same command tries them again")


def _line(row: dict[str, Any]) -> str:
    text = (
        "median {median:g}, from {min:g} to {max:g}; mean {mean:g}".format(**row) if row["seeds"] else "none"
    )
    text += " (95% interval {low_95:g} to {high_95:g})".format(**row) if row["seeds"] > 1 else ""
    return f"  {row['measure']}: {text}" + (
        " on {seeds} of {of} seeds".format(**row) * (row["seeds"] < row["of"])
    )
