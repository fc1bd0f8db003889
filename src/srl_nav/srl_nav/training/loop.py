"""Training in one process, against a simulator."""

from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np

from srl_nav.errors import InputError, SimulatorError, SrlNavError
from srl_nav.evaluation.trial import summarise
from srl_nav.evaluation.trials import run_trials
from srl_nav.experience.transition import Transition
from srl_nav.navigation.agent import Agent
from srl_nav.params.schema import Params
from srl_nav.sensing.observation import Observation
from srl_nav.sim.env import NavigationEnv, SimulatorName
from srl_nav.sim.world import World, load_world
from srl_nav.storage.model import Model
from srl_nav.storage.run_folder import Run
from srl_nav.task.episode import Episode
from srl_nav.task.seeds import Purpose, episode_seed
from srl_nav.training.bookkeeping import Training
from srl_nav.training.learners.base import Progress, no_progress
from srl_nav.training.recipes import build_explorer, build_learner
from srl_nav.training.transfer import require_transferable

OnStep = Callable[[Training], None]


def train(
    world: World,
    params: Params,
    out: Path,
    on_step: OnStep = lambda training: None,
    on_fit: Progress = no_progress,
    sim: SimulatorName = "builtin",
    start: Model | None = None,
) -> Run:
    """Train into a new run folder, from nothing or from the weights of `start`."""
    # What cannot work fails before anything is written.
    Episode(params.task, world.place(np.random.default_rng(0), params.task.start, params.task.goal)[1], 1.0)
    require_transferable(start, params)
    with closing(_training_env(world, params, sim)) as env:
        learner = build_learner(params, on_fit)
        run = Run.create(out, params, world, sim, start)
        with run.locked():
            return _train(Training(learner, run, _checker(learner.result, env)), env, on_step, print)


def resume(
    run: Run,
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
        params = run.load_params()
        world = load_world(run.world_file, params.robot.radius)
        with closing(_training_env(world, params, run.simulator)) as env:
            learner = build_learner(params, on_fit)
            return _train(Training(learner, run, _checker(learner.result, env)), env, on_step, say)


def _training_env(world: World, params: Params, sim: SimulatorName) -> NavigationEnv:
    return NavigationEnv(world, params, roam=params.practises, sim=sim, randomise=True)


def _checker(result: Callable[[], Model], env: NavigationEnv) -> Callable[[], dict[str, float]] | None:
    params = env.params
    if not params.training.check_episodes:
        return None
    agent = Agent.blank(params)
    trials = partial(run_trials, agent, env.world, params, params.training.check_episodes, 0, Purpose.CHECK)

    def check() -> dict[str, float]:
        agent.load(result())
        return summarise(trials(sim=env.sim))

    return check


def _train(training: Training, env: NavigationEnv, on_step: OnStep, say: Callable[[str], None]) -> Run:
    """The run is saved however training ends."""
    training.begin(say)
    try:
        repeats = env.sim == "builtin" and env.params.practises
        episode = len(training.episodes) if repeats else training.next_episode
        while training.share_done < 1:
            _run_episode(env, training, episode, on_step)
            episode += 1
        training.finish()
    except KeyboardInterrupt:
        training.close("interrupted")
        raise
    except SimulatorError as error:
        training.save()
        training.close("interrupted")
        raise SimulatorError(f"{error}. {training.run.path} is saved; go on with --resume") from None
    except SrlNavError as error:
        training.close("failed", str(error))
        raise
    return training.run


def _run_episode(env: NavigationEnv, training: Training, episode: int, on_step: OnStep) -> None:
    learner = training.learner
    # A resumed drive is driven again up to its checkpoint, which restores the simulator and the explorer.
    known_steps = training.steps_in_episode if episode == len(training.episodes) else 0
    agent, explorer = learner.agent, build_explorer(learner.params, episode)
    obs, _ = env.reset(seed=episode_seed(Purpose.TRAINING, learner.params.training.seed, episode))
    agent.reset()
    observation, goal = Observation.from_dict(obs), obs["goal"]
    step, outcome = 0, None
    while outcome is None and training.share_done < 1:
        action = explorer.explore(observation.scan, observation.odom, learner.ready)
        if action is None:
            action = learner.greedy(observation, goal)
        obs, reward, _, _, info = env.step(agent.command(action))
        following, outcome = Observation.from_dict(obs), info.get("outcome")
        if step >= known_steps:
            transition = Transition(episode, step, observation, goal, action, reward, following, outcome)
            training.observe(transition, info["pose"])
            on_step(training)
        observation, step = following, step + 1
