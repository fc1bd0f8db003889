"""Prints the tables of docs/results.md from docs/results/, and draws the learning curve."""

from collections import defaultdict
from statistics import mean, median
from typing import Any

from matplotlib.figure import Figure
from results import RESULTS, read_results

CURVES = {
    "motion with practice": "Motion prior (default)",
    "ground_truth with practice": "Ground truth, with practice",
    "raw odometry": "Raw odometry, default's policy",
    "priors": "Thesis priors",
    "untrained": "Untrained encoder",
}


def by_name(suite: str) -> dict[str, list[dict[str, Any]]]:
    groups = defaultdict(list)
    for row in sorted(read_results(suite), key=lambda row: (row["name"], row["seed"])):
        groups[row["name"]].append(row)
    return groups


def spread(values: list[float], form: str = "{:.1%}", worst: Any = min) -> str:
    return f"{form.format(median(values))} ({form.format(worst(values))})"


def any_goal_row(name: str, rows: list[dict[str, Any]]) -> list[str]:
    success, crash, spl = ([row[key] for row in rows] for key in ("success", "crash", "spl"))
    errors = [
        spread([row[key][0] for row in rows], "{:.1f}", max) for key in ("error_cm", "network_error_cm")
    ]
    return [name, spread(success), spread(crash, worst=max), spread(spl, "{:.2f}"), *errors]


def show(*cells: Any) -> None:
    print("| " + " | ".join(map(str, cells)) + " |")


def draw_curve() -> None:
    points: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for row in read_results("curve"):
        for steps, score in row["curve"].items():
            points[row["name"].split("/")[0]][int(steps)].append(score["success"])
            if "success_on_raw_odometry" in score:
                points["raw odometry"][int(steps)].append(score["success_on_raw_odometry"])
    figure = Figure(figsize=(8.5, 4), layout="constrained")
    axes = figure.subplots()
    for (name, label), marker in zip(CURVES.items(), "oxs^v", strict=True):
        steps, seeds = zip(*sorted(points[name].items()), strict=True)
        axes.plot(steps, [100 * median(each) for each in seeds], marker=marker, label=label)
        axes.fill_between(steps, *([100 * edge(each) for each in seeds] for edge in (min, max)), alpha=0.15)
        show(label, *map(spread, seeds))
    axes.set(
        xscale="log", xlabel="Robot steps", ylabel="Success (%)", title="Any start, any goal, in obstacle"
    )
    axes.set_xticks(steps, [f"{count:,}" for count in steps])
    axes.minorticks_off()
    figure.legend(loc="outside right center")
    figure.savefig(RESULTS / "curve.png", dpi=100)


def main() -> None:
    for suite in ("thesis", "fixed"):
        for name, rows in by_name(suite).items():
            solved = [next((check[:2] for check in row["checks"] if check[2] >= 0.95), None) for row in rows]
            show(name, f"solved at (episode, step) {solved}", [row["success"] for row in rows])
    for name, rows in by_name("random_starts").items():
        r2 = (spread([row["r2"][axis] for row in rows], "{:.2f}") for axis in (0, 1))
        show(name, spread([row["success"] for row in rows]), *r2)
    for suite in ("any_goal", "odometry", "rooms"):
        for name, rows in by_name(suite).items():
            show(*any_goal_row(name, rows))
        rows = read_results(suite)
        largest = {
            key: max(row[key] for row in rows) for key in ("cpu_seconds", "peak_mb", "training_crashes")
        }
        print(
            suite, len(rows), "runs; mean success", mean(row["success"] for row in rows), "largest", largest
        )
    draw_curve()


if __name__ == "__main__":
    main()
