"""Trains and measures one run of a study."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from srl_nav.analysis.samples import along_trips, drive_held_out
from srl_nav.analysis.state_metrics import component_count, principal_components
from srl_nav.analysis.training_metrics import found_goal_at
from srl_nav.evaluation.trial import summarise
from srl_nav.experiments.study.jobs import Job
from srl_nav.experiments.study.results import RESULT_FILE
from srl_nav.experiments.study.toy_experiment import run_toy
from srl_nav.navigation.state_agent import StateAgent
from srl_nav.params.loading import dotted, override
from srl_nav.params.schema import Params
from srl_nav.recipes import agent_of, recipe_for
from srl_nav.storage.atomic import write_atomically
from srl_nav.storage.model import Model
from srl_nav.storage.run_folder import Run
from srl_nav.training import loop

_LATE_EPISODES = 100


def run_job(job: Job, folder: Path, start: Model | None) -> None:
    """Leaves the run in `folder`, and last of all its result. An unfinished run there is continued."""
    result: dict[str, Any]
    if isinstance(job.params, Params):
        assert job.world
        if (folder / "run.json").exists():
            run = loop.resume(Run.open(folder), recipe_for(job.params), say=lambda line: None)
        else:
            run = loop.train(job.world, recipe_for(job.params), folder, sim=job.sim, start=start)
        result = _measure(job, run)
    else:
        result = run_toy(job.params, job.seed)
        folder.mkdir(parents=True, exist_ok=True)
    write_atomically(folder / RESULT_FILE, json.dumps(result).encode())


def _measure(job: Job, run: Run) -> dict[str, Any]:
    assert job.world
    agent = agent_of(run.load_model())
    params, outcomes = agent.params, [row["outcome"] for row in run.read_table("episodes")]
    result: dict[str, Any] = {"steps": run.manifest["steps"]}
    if isinstance(agent, StateAgent):
        result |= {
            "episodes": len(outcomes),
            "found_goal_at": found_goal_at(outcomes),
            "late_success": float(np.mean(np.array(outcomes[-_LATE_EPISODES:]) == "success")),
            "crash_ratio": outcomes.count("crash") / len(outcomes),
        }
    scored = list(recipe_for(params).trials(agent, job.world, 200, sim=job.sim))
    result["success"] = summarise(scored)["success"]
    for name, scoring in job.scorings.items():
        changed = override(params, dotted(scoring.set))
        trials = list(recipe_for(changed).trials(agent, job.world, scoring.episodes, sim=scoring.sim))
        result[f"success, {name}"] = summarise(trials)["success"]
    if isinstance(agent, StateAgent):
        _, states, poses, *_ = drive_held_out(agent, job.world)
    else:
        states, poses, _ = along_trips(scored, job.world.frame(agent.params))
    components, shares = principal_components(states)
    result["components"] = component_count(shares)
    # The best direction in the plane of the first two components, since the thesis rotates them by hand.
    plane = np.column_stack([components[:, :2], np.ones(len(components))])
    for name, truth in zip("xy", poses.T, strict=False):
        residual = truth - plane @ np.linalg.lstsq(plane, truth, rcond=None)[0]
        result[f"correlation_{name}"] = float(np.sqrt(max(0.0, 1 - residual.var() / max(truth.var(), 1e-12))))
    return result
