"""`srl-nav report`."""

from pathlib import Path
from typing import Annotated

import typer


def report(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN...", help="Several are compared on one page.")],
    out: Annotated[Path | None, typer.Option(help="By default report.html in the first run.")] = None,
) -> None:
    """Write a page that shows what a run has learned, and its numbers as CSV."""
    from srl_nav.analysis.files import require_picture_path
    from srl_nav.cli.progress import ProgressDisplay
    from srl_nav.storage.run_folder import Run

    opened = [Run.open(path) for path in runs]
    out = out or opened[0].path / "report.html"
    require_picture_path(out, (".html",))
    names = [run.path.resolve().name for run in opened]

    from srl_nav.analysis.report.analysis import Analysis, analyse
    from srl_nav.analysis.report.page import require_own_numbers, write_report
    from srl_nav.analysis.report.verdict import verdict

    require_own_numbers(out)
    analyses: list[Analysis] = []
    with ProgressDisplay() as display:
        for run, path, name in zip(opened, runs, names, strict=True):
            display.show(f"Analysing {name}", len(analyses) / len(runs))
            analyses.append(analyse(run, name if names.count(name) == 1 else str(path)))
        write_report(analyses, out)
    for analysis in analyses:
        print(f"{analysis.name}: {verdict(analysis)[1]}")
    print(f"Wrote {out} and {out.with_suffix('.csv').name}")
