"""The page of one or more studies."""

import csv
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from srl_nav.analysis.report.page import png_of, write_page
from srl_nav.analysis.study_summary import NOT_MEASURES, plot_of, table_of
from srl_nav.errors import InputError


def write_study_report(files: Sequence[Path], out: Path) -> None:
    studies = [(file.stem, _rows_in(file)) for file in files]
    parts = [
        {
            "name": name,
            "table": table_of(rows),
            "plot": png_of(plot_of(rows)),
            "runs": [{key: row.get(key, "") for key in NOT_MEASURES} for row in rows],
        }
        for name, rows in studies
    ]
    write_page("study.html.jinja", out, title=", ".join(name for name, _ in studies), studies=parts)


def _rows_in(file: Path) -> list[dict[str, Any]]:
    try:
        rows = [
            {key: value if key in NOT_MEASURES else float(value) for key, value in row.items() if value}
            for row in csv.DictReader(file.read_text("utf-8-sig").splitlines(keepends=True))
        ]
    except (ValueError, TypeError, csv.Error) as error:
        raise InputError(f"{file}: damaged, or not a study's results: {error}") from None
    if not rows or not all("cell" in row for row in rows):
        raise InputError(f"{file}: not a study's results, which have a row for each run")
    return rows
