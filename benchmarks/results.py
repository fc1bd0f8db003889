"""The lines of JSON behind docs/results.md."""

import json
import os
from pathlib import Path
from typing import Any

from srl_nav.process import configure_process

configure_process()  # as the command does

RESULTS = Path(os.environ.get("SRL_NAV_RESULTS") or Path(__file__).parents[1] / "docs" / "results")


def keep(suite: str, **row: Any) -> None:
    print(json.dumps(row), flush=True)
    with (RESULTS / f"{suite}.jsonl").open("a") as file:
        print(json.dumps(row), file=file)


def read_results(suite: str) -> list[dict[str, Any]]:
    file = RESULTS / f"{suite}.jsonl"
    return [json.loads(line) for line in file.read_text().splitlines()] if file.exists() else []
