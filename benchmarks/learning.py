"""Trains and scores the runs behind docs/results.md, and keeps a line of JSON for each in docs/results/.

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

UNSEEN_ROOMS = range(10)  # the defaults were tuned on rooms 100 and up
WORLDS = {
    "small": 2000,
    "boxes": 2000,
    "large": 10_000,
    "l_shape": 10_000,
    "obstacle": 10_000,
    "realistic": 10_000,
}
METHOD = "representation.method"
ONLINE = {"practice.enabled": False}
NO_CHECKS = {"training.check_episodes": 0}


@dataclass(frozen=True)
class Job:
    name: str
    world: str | int  # a number is a generated room
    recipe: str = "default"
    settings: dict[str, Any] = field(default_factory=dict)
    score_at: tuple[int, ...] = ()  # robot steps at which to score as well


def curve(name: str, settings: dict[str, Any], *steps: int) -> Job:
    return Job(
        name, "obstacle", settings=NO_CHECKS | settings | {"training.steps": steps[-1]}, score_at=steps[:-1]
    )


SUITES = {
    "thesis": [
        Job("small, ground truth", "small", "thesis", {METHOD: "ground_truth", "training.episodes": 100}),
        Job("small", "small", "thesis"),
        Job("large", "large", "thesis"),
    ],
    "fixed": [
        Job(
            "default", "small", settings={"task.start": "fixed", "task.goal": "fixed", "training.steps": 2000}
        ),
    ],
    "random_starts": [
        Job(method, "small", settings=NO_CHECKS | ONLINE | {METHOD: method, "task.goal": "fixed"})
        for method in ("priors", "untrained", "ground_truth")
    ],
    "any_goal": [Job(world, world, settings={"training.steps": steps}) for world, steps in WORLDS.items()],
    "rooms": [Job(f"room {number}", number) for number in UNSEEN_ROOMS],
    "odometry": [
        Job("one wheel 2% larger", "obstacle", settings={"sim.wheel_mismatch": 0.02}),
        Job("odometry 5% long", "obstacle", settings={"sim.odometry_scale": 1.05}),
    ],
    "curve": [
        *(
            curve(f"{method} with practice/{steps[-1]}", {METHOD: method}, *steps)
            for method in ("motion", "ground_truth")
            for steps in ((1000,), (2000,), (5000, 10_000, 20_000))
        ),
        *(
            curve(method, ONLINE | {METHOD: method}, 1000, 2000, 5000, 10_000, 20_000)
            for method in ("priors", "untrained")
        ),
    ],
}


def run_job(task: tuple[str, Job, int]) -> tuple[str, dict[str, Any]]:
    from raw_odometry import drift_of, score_on_odometry

    import srl_nav
    from srl_nav.analysis.metrics import linear_r2, position_errors, random_views
    from srl_nav.evaluation.trial import summarise
    from srl_nav.evaluation.trials import run_trials
    from srl_nav.navigation.agent import Agent
    from srl_nav.params.loading import load_params
    from srl_nav.sim.generated import generate_room
    from srl_nav.sim.world import load_world
    from srl_nav.training import loop

    suite, job, seed = task
    params = load_params(job.recipe, str(job.world), job.settings | {"training.seed": seed})
    world = (
        generate_room(job.world) if isinstance(job.world, int) else load_world(job.world, params.robot.radius)
    )
    scores = {}

    def score(learner_agent: Any, steps: int, drive: dict[str, np.ndarray]) -> dict[str, float]:
        scores[steps] = summarise(run_trials(learner_agent, world, params, 200))
        if suite == "curve" and params.representation.method == "motion":
            drift = drift_of(drive, params)
            scores[steps]["success_on_raw_odometry"] = score_on_odometry(learner_agent, world, params, drift)
        return scores[steps]

    def on_step(training: Any) -> None:
        if training.learner.steps in job.score_at:
            score(
                Agent.from_model(training.learner.result()),
                training.learner.steps,
                training.learner.experience(),
            )

    with tempfile.TemporaryDirectory() as folder:
        run = loop.train(world, params, Path(folder, "run"), on_step)
        cost = {"cpu_seconds": round(time.process_time()), "peak_mb": resource.getrusage(0).ru_maxrss // 1024}
        agent, steps = srl_nav.load_agent(run.path), run.manifest["steps"]
        drive = dict(np.load(run.path / "drive.npz")) if params.practises else {}
        row = {"name": job.name, "seed": seed, "steps": steps, **score(agent, steps, drive), **cost}
        row["training_crashes"] = sum(episode["outcome"] == "crash" for episode in run.read_table("episodes"))
        row["checks"] = [
            [int(c["episode"]), int(c["step"]), float(c["success"])] for c in run.read_table("checks")
        ]
    views, poses = random_views(world, params)
    states = agent.encoder.states(views)
    row["r2"] = np.round(linear_r2(states, poses), 3).tolist()
    if params.representation.method == "motion":
        for key, estimates in (("error_cm", states), ("network_error_cm", agent.encoder.outputs(views))):
            row[key] = np.round(100 * np.percentile(position_errors(estimates, poses), (50, 90)), 1).tolist()
    return suite, row | ({"curve": scores} if suite == "curve" else {})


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
