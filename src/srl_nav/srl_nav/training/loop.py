"""Training in one process, against a simulator."""

from collections.abc import Callable
from contextlib import closing
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np

from srl_nav.errors import InputError, SimulatorError, SrlNavError
from srl_nav.evaluation.rollout import SteppedEpisode, rollout
from srl_nav.evaluation.trial import summarise
from srl_nav.experience.transition import Transition
from srl_nav.navigation.agent import Agent
from srl_nav.sim.env import NavigationEnv, SimulatorName
from srl_nav.sim.world import World, load_world
from srl_nav.storage.model import Model
from srl_nav.storage.run_folder import Run
from srl_nav.task.decision import Decision
from srl_nav.task.episode import Episode
from srl_nav.task.seeds import Purpose, episode_seed
from srl_nav.training.bookkeeping import Training
from srl_nav.training.learners.base import Learner, Progress, no_progress
from srl_nav.training.recipe import Recipe

OnStep = Callable[[Training], None]


def train(
    world: World,
    recipe: Recipe,
    out: Path,
    on_step: OnStep = lambda training: None,
    on_fit: Progress = no_progress,
    sim: SimulatorName = "builtin",
    start: Model | None = None,
) -> Run:
    """Train into a new run folder, from nothing or from the weights of `start`."""
    # What cannot work fails before anything is written.
    task = recipe.params.task
    Episode(task, world.place(np.random.default_rng(0), task.start, task.goal)[1], 1.0)
    recipe.require_can_start(start)
    with closing(_training_env(world, recipe, sim)) as env:
        learner = recipe.learner(on_fit)
        run = Run.create(out, recipe.params, world, sim, start, recipe.annotations)
        with run.locked():
            return _train(recipe, learner, run, env, on_step, print)


def resume(
    run: Run,
    recipe: Recipe,
    on_step: OnStep = lambda training: None,
    on_fit: Progress = no_progress,
    say: Callable[[str], None] = print,
) -> Run:
    """Finish a run that was cut short. In the built-in simulator it ends as if it had not been."""
    with run.locked():
        if run.manifest["status"] == "complete":
            return run
        if run.simulator == "robot":
            raise InputError(
                f"{run.path}: it is learning on a robot; go on with remote.launch.py resume:=true"
            )
        world = load_world(run.world_file, recipe.params.robot.radius)
        with closing(_training_env(world, recipe, run.simulator)) as env:
            return _train(recipe, recipe.learner(on_fit), run, env, on_step, say)


def checker(
    recipe: Recipe, world: World, sim: SimulatorName, progress: Progress
) -> Callable[[Model], dict[str, float]] | None:
    agent: Agent | None = None

    def check(model: Model) -> dict[str, float]:
        nonlocal agent
        agent, trials = recipe.agent(model, agent), []
        for trial in recipe.trials(agent, world, episodes, 0, Purpose.CHECK, sim):
            trials.append(trial)
            progress("Checking", len(trials) / episodes)
        return summarise(trials)

    episodes = recipe.params.training.check_episodes
    return check if episodes else None


def _training_env(world: World, recipe: Recipe, sim: SimulatorName) -> NavigationEnv:
    return NavigationEnv(world, recipe.params, explore=recipe.params.makes_map, sim=sim, randomise=True)


def _train(
    recipe: Recipe,
    learner: Learner,
    run: Run,
    env: NavigationEnv,
    on_step: OnStep,
    say: Callable[[str], None],
) -> Run:
    """The run is saved however training ends."""
    training = Training(learner, run, checker(recipe, env.world, env.sim, learner.progress))
    training.begin(say)
    try:
        _drive(recipe, training, env, on_step)
        training.finish()
    except KeyboardInterrupt:
        training.close("interrupted")
        raise
    except SimulatorError as error:
        training.save()
        training.close("interrupted")
        raise SimulatorError(f"{error}. {run.path} is saved; go on with --resume") from None
    except SrlNavError as error:
        training.close("failed", str(error))
        raise
    return run


def _drive(recipe: Recipe, training: Training, env: NavigationEnv, on_step: OnStep) -> None:
    learner, driver = training.learner, recipe.driver(training.run.load_start())

    def decide(running: list[SteppedEpisode]) -> list[Decision]:
        seen, goal = running[0].observation, running[0].goal
        return [driver.step(seen, partial(learner.greedy, seen, goal) if learner.ready else None)]

    # A resumed drive is driven again up to its checkpoint, which restores the simulator and the explorer.
    unbroken = all(row["outcome"] != "unfinished" for row in training.episodes)
    repeats = env.sim == "builtin" and learner.can_repeat and unbroken
    known_steps = learner.steps if repeats else 0
    for number in count(0 if repeats else training.next_episode):
        if training.share_done >= 1:
            return
        episode = SteppedEpisode(env, episode_seed(Purpose.TRAINING, recipe.params.training.seed, number))
        driver.begin(number, at_home=True)
        for step, (_, seen, decision) in enumerate(rollout([episode], decide)):
            if (known_steps := known_steps - 1) >= 0:
                continue
            following, outcome = episode.observation, episode.outcome or None
            training.status = decision.reason
            training.observe(
                Transition(
                    number, step, seen, episode.goal, decision.action, episode.reward, following, outcome
                ),
                episode.pose,
            )
            on_step(training)
            if training.share_done >= 1:
                return
