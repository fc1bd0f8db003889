"""Training in one process, against the built-in simulator."""

from collections.abc import Callable
from pathlib import Path

from srl_nav.errors import SrlNavError
from srl_nav.experience.transition import Transition
from srl_nav.params.schema import Params
from srl_nav.sensing.observation import Observation
from srl_nav.sim.env import NavigationEnv
from srl_nav.sim.world import World
from srl_nav.task.seeds import Purpose, episode_seed
from srl_nav.training.agent import Agent
from srl_nav.training.bookkeeping import Training
from srl_nav.training.evaluation import run_trials
from srl_nav.training.learners.base import Progress, no_progress
from srl_nav.training.recipes import build_explorer, build_learner
from srl_nav.training.run_folder import Run
from srl_nav.training.trial import summarise


def train(
    world: World,
    params: Params,
    out: Path,
    on_step: Callable[[Training], None] = lambda training: None,
    on_fit: Progress = no_progress,
) -> Run:
    """Train into a new run folder. The run is saved however training ends."""
    NavigationEnv(world, params).reset(
        seed=0
    )  # a task that cannot be placed fails before anything is written
    run = Run.create(out, params, world)
    learner, settings = build_learner(params, on_fit), params.training

    scored = Agent.blank(params)

    def check() -> dict[str, float]:
        scored.load(learner.result())
        return summarise(run_trials(scored, world, params, settings.check_episodes, 0, Purpose.CHECK))

    training = Training(learner, run, check if settings.check_episodes else None)
    env = NavigationEnv(world, params, roam=params.practises)
    try:
        while training.share_done < 1:
            _run_episode(env, training, on_step)
        training.finish()
    except KeyboardInterrupt:
        training.close("interrupted")
        raise
    except SrlNavError as error:
        training.close("failed", str(error))
        raise
    return run


def _run_episode(env: NavigationEnv, training: Training, on_step: Callable[[Training], None]) -> None:
    learner, episode = training.learner, len(training.episodes)
    agent, explorer = learner.agent, build_explorer(learner.params, episode)
    obs, _ = env.reset(seed=episode_seed(Purpose.TRAINING, learner.params.training.seed, episode))
    agent.reset()
    observation, goal = Observation.from_dict(obs), obs["goal"]
    step, outcome = 0, None
    while outcome is None and training.share_done < 1:
        action = explorer.explore(observation.scan, observation.odom, learner.ready)
        if action is None:
            action = agent.greedy(observation, goal)
        obs, reward, _, _, info = env.step(agent.command(action))
        following, outcome = Observation.from_dict(obs), info.get("outcome")
        training.observe(Transition(episode, step, observation, goal, action, reward, following, outcome))
        on_step(training)
        observation, step = following, step + 1
