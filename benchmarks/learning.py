"""Trains and scores the thesis's method, and keeps a line of JSON for each run in docs/results/.

Usage: python benchmarks/learning.py SUITE... [--jobs N]. A run that has its line is not made again.
"""

import argparse
import multiprocessing
import resource
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from results import SEEDS, keep, read_results

METHOD = "representation.method"
ONLINE = {"practice.enabled": False}
NO_CHECKS = {"training.check_episodes": 0}


@dataclass(frozen=True)
class Job:
    name: str
    world: str
    recipe: str = "default"
    settings: dict[str, Any] = field(default_factory=dict)


SUITES = {
    "thesis": [
        Job("small, ground truth", "small", "thesis", {METHOD: "ground_truth", "training.episodes": 100}),
        Job("small", "small", "thesis"),
        Job("large", "large", "thesis"),
    ],
    "random_starts": [
        Job(method, "small", settings=NO_CHECKS | ONLINE | {METHOD: method, "task.goal": "fixed"})
        for method in ("priors", "untrained", "ground_truth")
    ],
}


def run_job(task: tuple[str, Job, int]) -> tuple[str, dict[str, Any]]:
    from srl_nav.analysis.metrics import linear_r2, random_views
    from srl_nav.evaluation.trial import summarise
    from srl_nav.params.loading import load_params
    from srl_nav.recipes import recipe_for
    from srl_nav.sim.world import load_world
    from srl_nav.training import loop

    suite, job, seed = task
    recipe = recipe_for(load_params(job.recipe, job.world, job.settings | {"training.seed": seed}))
    world = load_world(job.world, recipe.params.robot.radius)
    with tempfile.TemporaryDirectory() as folder:
        run = loop.train(world, recipe, Path(folder, "run"))
        cost = {"cpu_seconds": round(time.process_time()), "peak_mb": resource.getrusage(0).ru_maxrss // 1024}
        agent, row = (
            recipe.agent(run.load_model()),
            {"name": job.name, "seed": seed, "steps": run.manifest["steps"]},
        )
        row |= summarise(list(recipe.trials(agent, world, 200))) | cost
        row["training_crashes"] = sum(episode["outcome"] == "crash" for episode in run.read_table("episodes"))
        row["checks"] = [
            [int(c["episode"]), int(c["step"]), float(c["success"])] for c in run.read_table("checks")
        ]
    views, poses = random_views(world, recipe.params)
    return suite, row | {"r2": np.round(linear_r2(agent.encoder.states(views), poses), 3).tolist()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="+", choices=SUITES)
    parser.add_argument("--jobs", type=int, default=2)
    arguments = parser.parse_args()
    done = {(suite, row["name"], row["seed"]) for suite in SUITES for row in read_results(suite)}
    tasks = [(suite, job, seed) for suite in arguments.suites for job in SUITES[suite] for seed in SEEDS]
    tasks = [(suite, job, seed) for suite, job, seed in tasks if (suite, job.name, seed) not in done]
    with multiprocessing.get_context("spawn").Pool(arguments.jobs, maxtasksperchild=1) as pool:
        for suite, row in pool.imap_unordered(run_job, tasks):
            keep(suite, **row)


if __name__ == "__main__":
    main()
