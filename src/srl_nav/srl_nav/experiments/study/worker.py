"""Trains and measures one run of a study."""

import json
import shutil
import time
from pathlib import Path
from typing import Any

import numpy as np

from srl_nav.analysis.samples import along_trips, drive_held_out
from srl_nav.analysis.state_metrics import first_half, state_measures
from srl_nav.analysis.training_metrics import found_goal_at
from srl_nav.evaluation.trial import summarise
from srl_nav.experiments.study.jobs import Job
from srl_nav.experiments.study.recorded import simulated_steps, split
from srl_nav.experiments.study.results import RESULT_FILE
from srl_nav.experiments.study.toy_experiment import run_toy
from srl_nav.navigation.agent import Agent
from srl_nav.navigation.state_agent import StateAgent
from srl_nav.params.loading import dotted, override
from srl_nav.params.schema import Params
from srl_nav.recipes import agent_of, recipe_for
from srl_nav.storage.atomic import write_atomically
from srl_nav.storage.model import Model
from srl_nav.storage.run_folder import Run
from srl_nav.training import loop
from srl_nav.training.curves import Curves
from srl_nav.training.offline import fit_offline

_EPISODES, _LATE_EPISODES = 200, 100


def run_job(job: Job, folder: Path, start: Model | None) -> None:
    """Leaves the run in `folder`, and last of all its result. An unfinished run there is continued."""
    result: dict[str, Any]
    if isinstance(job.params, Params) and job.offline:
        result = _compare(job, job.params, folder)
    elif isinstance(job.params, Params):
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
    scored = list(recipe_for(params).trials(agent, job.world, _EPISODES, sim=job.sim))
    if isinstance(agent, StateAgent):
        _, states, poses, _, _, episodes = drive_held_out(agent, job.world)
    else:
        states, poses, episodes = along_trips(scored, job.world.frame(agent.params))
    result |= {"success": summarise(scored)["success"]} | _further_scores(job, agent)
    return result | state_measures(states, poses, first_half(episodes))


def _compare(job: Job, params: Params, folder: Path) -> dict[str, Any]:
    began, result = time.process_time(), {}
    steps, held_out = split(job.recorded.steps if job.recorded else simulated_steps(job.world, params))  # type: ignore[arg-type]
    model, states, fits, td_error = fit_offline(steps, held_out, params)
    shutil.rmtree(folder, ignore_errors=True)  # an attempt that was cut short
    run = Run.create(folder, params, job.world, "bags" if job.recorded else "builtin")
    run.save_model(model)
    run.write_table("fits", fits)
    run.note(status="complete", steps=len(steps["pose"]))
    if job.world:
        agent = agent_of(model)
        score = summarise(list(recipe_for(params).trials(agent, job.world, _EPISODES)))
        result = {name: score[name] for name in ("success", "crash", "spl")} | _further_scores(job, agent)
    train = np.arange(len(states)) * 20 // len(states) % 2 == 0
    result |= state_measures(states, held_out["pose"], train) | {"td_error": td_error}
    Curves(folder / "tensorboard").add("result", len(steps["pose"]), result)
    return result | {"cpu_seconds": round(time.process_time() - began)}


def _further_scores(job: Job, agent: Agent) -> dict[str, float]:
    assert job.world
    scores = {}
    for name, scoring in job.scorings.items():
        recipe = recipe_for(override(agent.params, dotted(scoring.set)))
        trials = list(recipe.trials(agent, job.world, scoring.episodes, sim=scoring.sim))
        scores[f"success, {name}"] = summarise(trials)["success"]
    return scores
