"""Puts the analyses of runs on one page, and their numbers in a CSV file beside it."""

import base64
import io
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import jinja2
from matplotlib.figure import Figure

from srl_nav.analysis.report.analysis import Analysis
from srl_nav.analysis.report.room_figures import own_map, room_panels
from srl_nav.analysis.report.state_figures import embeddings, explained_variance
from srl_nav.analysis.report.training_figures import learning_curves, losses
from srl_nav.analysis.report.verdict import verdict
from srl_nav.errors import InputError
from srl_nav.params.loading import to_flat
from srl_nav.storage.atomic import write_atomically
from srl_nav.storage.tables import csv_bytes

_HEADER = b"run,table,row,measure,value"
_FIGURES = (losses, room_panels, own_map, embeddings, explained_variance)


def require_own_numbers(out: Path) -> None:
    """The CSV beside the page has a name that the user did not give, so it replaces only its own kind."""
    if (numbers := out.with_suffix(".csv")).exists():
        with numbers.open("rb") as file:
            if file.read(len(_HEADER)).strip() not in (_HEADER, b""):
                raise InputError(f"{numbers}: the report's numbers would replace it; choose another --out")


def write_report(analyses: Sequence[Analysis], out: Path) -> None:
    numbers, settings = csv_bytes(list(_numbers(analyses))), [to_flat(each.params) for each in analyses]
    write_page(
        "page.html.jinja",
        out,
        title=", ".join(each.name for each in analyses),
        runs=[
            {
                "analysis": each,
                "verdict": verdict(each),
                "figures": {draw.__name__: png_of(draw(each)) for draw in _FIGURES},
            }
            for each in analyses
        ],
        measures=list(dict.fromkeys(name for each in analyses for name in each.figures)),
        differences={
            key: [own[key] for own in settings]
            for key in settings[0]
            if any(own[key] != settings[0][key] for own in settings)
        },
        curves=png_of(learning_curves(analyses)),
        numbers=base64.b64encode(numbers).decode(),
    )
    write_atomically(out.with_suffix(".csv"), numbers)


def write_page(template: str, out: Path, **content: Any) -> None:
    templates = jinja2.Environment(loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True)
    templates.filters["number"] = _shown
    write_atomically(out, templates.get_template(template).render(content).encode(errors="backslashreplace"))


def _numbers(analyses: Sequence[Analysis]) -> Iterator[dict[str, Any]]:
    """A row for each number. The curves' own numbers are the run's episodes, checks and fits files."""
    for each in analyses:
        entries = [("summary", "", name, value) for name, value in each.figures.items()]
        for table in ("probes", "correlations"):
            for row in each.tables.get(table, []):
                (_, label), *cells = row.items()
                entries += [(table, label, name, value) for name, value in cells]
        for table, label, name, value in entries:
            yield {
                "run": each.name,
                "table": table,
                "row": label,
                "measure": name,
                "value": round(float(value), 5),
            }


def png_of(figure: Figure | None) -> str:
    content = io.BytesIO()
    if figure:
        figure.savefig(content, format="png", dpi=90, metadata={"Software": None})
    return base64.b64encode(content.getvalue()).decode()


def _shown(value: Any) -> str:
    return f"{value:,}" if isinstance(value, int) else value if isinstance(value, str) else f"{value:.3f}"
