"""`srl-nav report`."""

from pathlib import Path
from typing import Annotated

import typer

from srl_nav.cli.options import WORLD_HELP
from srl_nav.errors import InputError


def report(
    sources: Annotated[
        list[Path],
        typer.Argument(
            metavar="RUN|MODEL|STUDY...", help="Several share one page. A study is its folder or NAME.csv."
        ),
    ],
    out: Annotated[
        Path | None, typer.Option(help="By default report.html in the first folder, or beside the file.")
    ] = None,
    world: Annotated[
        str | None, typer.Option(help=f"Where to judge them, if not in their own: {WORLD_HELP}")
    ] = None,
) -> None:
    """Write a page that shows what a run or an encoder has learned, or what a study has found."""
    from srl_nav.analysis.files import require_picture_path
    from srl_nav.cli.progress import ProgressDisplay
    from srl_nav.storage.model import Model
    from srl_nav.storage.run_folder import Run

    studies, first = [_studies_at(path) for path in sources], sources[0]
    if any(studies) and (world or not all(studies)):
        raise InputError("a study's page takes no run, model or --world")
    opened = (
        [] if any(studies) else [Model.load(path) if path.is_file() else Run.open(path) for path in sources]
    )
    out = out or (
        first.with_suffix(".report.html") if first.is_file() else first.expanduser() / "report.html"
    )
    require_picture_path(out, (".html",))
    if any(studies):
        from srl_nav.analysis.report.study_page import write_study_report

        write_study_report([file for files in studies for file in files], out)
        return print(f"Wrote {out}")

    from srl_nav.analysis.report.analysis import Analysis, analyse
    from srl_nav.analysis.report.page import require_own_numbers, write_report
    from srl_nav.analysis.report.verdict import verdict

    require_own_numbers(out)
    analyses: list[Analysis] = []
    names = [path.resolve().name for path in sources]
    with ProgressDisplay() as display:
        for source, path, name in zip(opened, sources, names, strict=True):
            display.show(f"Analysing {name}", len(analyses) / len(sources))
            analyses.append(analyse(source, name if names.count(name) == 1 else str(path), world))
        write_report(analyses, out)
    for analysis in analyses:
        print(f"{analysis.name}: {verdict(analysis)[1]}")
    print(f"Wrote {out} and {out.with_suffix('.csv').name}")


def _studies_at(path: Path) -> list[Path]:
    """The files with a row for each run."""
    if path.suffix == ".csv" or (not path.exists() and path.with_suffix(".csv").exists()):
        return [path.with_name(path.name.removesuffix(".csv").removesuffix(".summary") + ".csv")]
    summaries = [] if (path / "run.json").exists() else sorted(path.glob("*.summary.csv"))
    return [file for summary in summaries for file in _studies_at(summary)]
