"""`srl-nav study`, and `srl-nav compare`, which makes one."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from srl_nav.cli.options import SetOption
from srl_nav.errors import SrlNavError

if TYPE_CHECKING:
    from srl_nav.experiments.study.jobs import Job

SeedsOption = Annotated[int | None, typer.Option(min=1, help="Use seeds 0 to N-1, not the study's.")]
ClusterOption = Annotated[str | None, typer.Option(metavar="ADDRESS", help="A running Ray cluster.")]
JobsOption = Annotated[int | None, typer.Option(min=1, help="Runs at a time; by default one a core.")]
OutOption = Annotated[Path, typer.Option(help="The folder for runs and results.")]


def study(
    name: Annotated[str, typer.Argument(metavar="NAME|FILE", help="A shipped study, or a study file.")],
    seeds: SeedsOption = None,
    cluster: ClusterOption = None,
    jobs: JobsOption = None,
    settings: SetOption = None,
    out: OutOption = Path("runs/studies"),
) -> None:
    """Train a grid of settings and seeds. Repeat the command to finish an interrupted study."""
    from srl_nav.experiments.study.jobs import load_study, plan_study
    from srl_nav.params.loading import parse_settings

    _run(
        plan_study(*load_study(name), seeds, parse_settings(settings or [])),
        out,
        Path(name).stem,
        cluster,
        jobs,
    )


def compare(
    methods: Annotated[
        list[str] | None,
        typer.Argument(
            help="Rows of the leaderboard, or priors such as mine or mine,forward*2. By default all rows."
        ),
    ] = None,
    world: Annotated[
        list[str] | None, typer.Option(help="Where to record and score; by default obstacle and alike.")
    ] = None,
    bag: Annotated[
        list[Path] | None, typer.Option(help="Learn from these bags; --world is then their place.")
    ] = None,
    params: Annotated[
        str, typer.Option(help="A parameter file, for another robot or other actions.")
    ] = "default",
    seeds: SeedsOption = None,
    cluster: ClusterOption = None,
    jobs: JobsOption = None,
    settings: SetOption = None,
    out: OutOption = Path("runs/studies"),
) -> None:
    """Compare ways to learn a state on one recorded drive, beside ground truth and an untrained encoder."""
    from srl_nav.experiments.study.comparison import plan_comparison
    from srl_nav.params.loading import parse_settings

    planned = plan_comparison(
        methods or [], world or [], bag or [], params, seeds, parse_settings(settings or [])
    )
    _run(planned, out, "comparison" if methods or world or bag else "leaderboard", cluster, jobs)


def _run(planned: list["Job"], out: Path, stem: str, cluster: str | None, slots: int | None) -> None:
    from srl_nav.analysis.study_summary import markdown_of, plot_of, summary_rows, table_of
    from srl_nav.experiments.study.executors import LocalCores, RayCluster
    from srl_nav.experiments.study.results import run_rows
    from srl_nav.experiments.study.runner import run_jobs
    from srl_nav.storage.atomic import write_atomically
    from srl_nav.storage.tables import write_csv

    executor, runs = RayCluster(cluster, slots) if cluster else LocalCores(slots), out / "runs"
    runs.mkdir(parents=True, exist_ok=True)
    failures = run_jobs(planned, runs, executor, lambda line: typer.echo(line, err=True))
    rows = run_rows(planned, runs, failures)
    write_csv(out / f"{stem}.csv", rows)
    write_csv(out / f"{stem}.summary.csv", summary_rows(rows))
    write_atomically(out / f"{stem}.summary.md", (table := markdown_of(table_of(rows))).encode())
    plot_of(rows).savefig(out / f"{stem}.summary.png", dpi=110)
    print(f"{table}Wrote {out / stem}.csv, and {stem}.summary as .csv, .md and .png")
    if failures:
        raise SrlNavError(f"{len(failures)} of {len(planned)} runs failed; the same command tries them again")
