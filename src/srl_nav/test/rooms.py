"""Small worlds and settings that the tests share."""

import sys
from pathlib import Path

from srl_nav.evaluation.trial import summarise
from srl_nav.params.loading import load_params
from srl_nav.recipes import recipe_for
from srl_nav.sim.world import load_world
from srl_nav.training import loop

QUICK = {"training.check_episodes": 0, "motion.batches": 400}
TINY = {"training.steps": 100, "training.check_episodes": 0, "motion.batches": 250}
BRIEF = {
    "training.episodes": 4,
    "training.check_episodes": 0,
    "task.max_steps": 12,
    "policy.batch_size": 16,
    "representation.update_every": 2,
    "representation.batches": 3,
}
STORED = Path(__file__).parent / "stored"
COMMAND = [sys.executable, "-c", "from srl_nav.cli.app import main; main()"]


def train(world, params, out, *arguments, **options):
    return loop.train(world, recipe_for(params), out, *arguments, **options)


def resume(run, *arguments, **options):
    return loop.resume(run, recipe_for(run.load_params()), *arguments, **options)


def score(agent, world, params, episodes):
    return summarise(list(recipe_for(params).trials(agent, world, episodes)))


def train_briefly(out, world="small", on_step=lambda training: None, **settings):
    return train(load_world(world, 0.24), load_params("thesis", "small", BRIEF | settings), out, on_step)


def as_options(settings):
    return [part for key, value in settings.items() for part in ("--set", f"{key}={value}")]
