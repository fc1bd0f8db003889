"""Writes the tables of docs/parameters.md from the schema."""

from itertools import groupby
from pathlib import Path

from srl_nav.params.loading import load_params, to_flat
from srl_nav.params.reference import entries
from srl_nav.params.schema import Params

PAGE = Path(__file__).parents[1] / "docs" / "parameters.md"
MARK = "<!-- The rest is written by tools/write_parameter_docs.py. -->"


def shown(value: object) -> str:
    return str(value).replace("'", "").replace("True", "true").replace("False", "false")


def page() -> str:
    thesis, lines = to_flat(load_params("thesis")), [PAGE.read_text().split(MARK)[0] + MARK]
    for group, members in groupby(entries(), lambda entry: entry.key.split(".")[0]):
        lines += ["", f"## {group}", "", str(getattr(Params(), group).__doc__), ""]
        lines += ["| Key | Default | `thesis` | Allowed | Meaning |", "|---|---|---|---|---|"]
        for entry in members:
            allowed = "{} to {}".format(*entry.limits) if entry.limits else ", ".join(entry.choices)
            other = shown(thesis[entry.key]) if thesis[entry.key] != entry.default else ""
            lines.append(
                f"| `{entry.key}` | {shown(entry.default)} | {other} | {allowed} | {entry.description} |"
            )
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page())
