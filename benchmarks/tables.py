"""Prints the tables of docs/results.md from docs/results/."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
from results import read_results

RECIPES = ("default", "classical")
MOTION = ("swerves_a_metre", "speed", "speed_near_people", "by_network", "off_the_map")


def by_name(suite: str) -> dict[str, list[dict[str, Any]]]:
    """With `default` first."""
    groups = defaultdict(list)
    for row in sorted(read_results(suite), key=lambda row: row["recipe"] != "default"):
        groups[row["name"]].append(row)
    return groups


def both(rows: list[dict[str, Any]], key: str, form: str = "{:.0%}") -> str:
    return " / ".join(form.format(row[key]) for row in rows)


def times_to_find(rows: Iterable[dict[str, Any]]) -> np.ndarray:
    counts = [pair for row in rows for pair in row["found_s"].items()]
    return np.array([float(time.replace("None", "inf")) for time, count in counts for _ in range(count)])


def show(*cells: Any) -> None:
    print("| " + " | ".join(map(str, cells)) + " |")


def lived_in() -> None:
    """A line for each place, and then one for all of a suite's."""
    for suite in ("blocked", "rearranged", "three_people", "eight_people", "gaps", "known_pose"):
        groups = by_name(suite)
        for name, rows in groups.items():
            show(suite, name, both(rows, "success"), both(rows, "time_ratio", "{:.2f}"))
        for key in ("success", "crash", "false_arrival", "sure_and_wrong", "time_ratio", "on_goal", *MOTION):
            values = [[row.get(key, np.nan) for row in rows] for rows in groups.values() if len(rows) == 2]
            show(suite, key, np.mean(values, axis=0).round(4))
    for recipe in RECIPES:
        rows = [row for row in read_results("barn") if row["recipe"] == recipe]
        show("barn", recipe, sum((Counter(row["outcomes"]) for row in rows), Counter()))


def low_things() -> None:
    """Outcomes, and the scans that all trips took."""
    for suite in ("low_things", "floors", "gazebo_low_things", "gazebo_floors"):
        groups = defaultdict(list)
        for row in read_results(suite):
            for light in (key for key in row if key.startswith("light")):
                for name in ("all", row["name"]) if suite == "low_things" else ("all",):
                    groups[name, light, row["recipe"]] += row[light]
        for key, trips in sorted(groups.items()):
            show(suite, *key, dict(Counter(trip[0] for trip in trips)), sum(trip[1] for trip in trips))


def main() -> None:
    lived_in()
    low_things()
    for name, rows in by_name("homes").items():
        exploring = (
            both(rows, *each)
            for each in (("covered", "{:.1%}"), ("explored_m", "{}"), ("explored_minutes", "{}"))
        )
        show(
            f"`{name}`",
            rows[0]["floor_m2"],
            both(rows, "success"),
            both(rows, "time_ratio", "{:.2f}"),
            *exploring,
        )
    for suite in ("look_alikes", "changes"):
        for name, rows in by_name(suite).items():
            found = " / ".join(f"{np.median(times_to_find([row])):.1f}" for row in rows).replace(
                "inf", "never"
            )
            show(name, *(both(rows, key) for key in ("success", "gave_up", "false_arrival")), found)
    for suite in ("homes", "kidnapping"):
        for recipe in RECIPES:
            times = times_to_find(row for row in read_results(suite) if row["recipe"] == recipe)
            show(
                suite,
                recipe,
                len(times),
                np.median(times),
                np.quantile(times, 0.99, method="higher"),
                f"{np.mean(times <= 60):.2%}",
            )


if __name__ == "__main__":
    main()
