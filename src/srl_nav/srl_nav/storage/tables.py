"""Rows of figures as CSV."""

import csv
import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from srl_nav.storage.atomic import write_atomically


def csv_bytes(rows: Sequence[Mapping[str, Any]]) -> bytes:
    text, columns = io.StringIO(), list(dict.fromkeys(key for row in rows for key in row))
    lines: list[list[Any]] = [columns, *([row.get(column) for column in columns] for row in rows)]
    csv.writer(text).writerows(map(_inert, line) for line in lines)
    return text.getvalue().encode(errors="backslashreplace")


def write_csv(path: Path, rows: Sequence[Mapping[str, Any]]) -> None:
    write_atomically(path, csv_bytes(rows))


def _inert(value: Any) -> Any:
    """A spreadsheet would run text that begins like a formula."""
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(tuple("=+-@")) else value
