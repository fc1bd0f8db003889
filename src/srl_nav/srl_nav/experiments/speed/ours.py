"""Our side of each measurement."""

import itertools
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import gymnasium
import numpy as np

from srl_nav.experiments.speed.timing import RACE_CHECK_EPISODES, RACE_CHECK_EVERY, RACE_TARGET, Finish, rate
from srl_nav.params.loading import load_params
from srl_nav.sim.env import NavigationEnv
from srl_nav.sim.simulator import Simulator
from srl_nav.sim.world import load_world
from srl_nav.task.actions import action_commands
from srl_nav.task.seeds import Purpose

_ROBOTS = 256


def simulator_steps(world: str) -> float:
    """Random actions, resets included."""
    env = gymnasium.make("srl_nav/Navigation-v0", world=world)
    env.reset(seed=0)
    actions = itertools.cycle(np.random.default_rng(0).choice(action_commands(load_params().task), 10_000))
    return rate(lambda: "outcome" in env.step(next(actions))[4] and env.reset())


def whole_scan_steps(world: str) -> float:
    """As `simulator_steps`, with all that the default recipe senses: every beam, and the floor's view."""
    params, rng = load_params(), np.random.default_rng(0)
    room = load_world(world, params.robot.radius)
    robot, actions = (
        Simulator(room, params),
        itertools.cycle(rng.choice(action_commands(params.task), 10_000).tolist()),
    )

    def step() -> None:
        robot.execute(*next(actions))
        robot.observe()
        if robot.crashed:
            robot.reset(room.home, rng)

    return rate(step)


def vector_steps(world: str) -> float:
    envs = gymnasium.make_vec("srl_nav/Navigation-v0", _ROBOTS, world=world)
    envs.reset(seed=0)
    actions = itertools.cycle(
        np.random.default_rng(0).choice(action_commands(load_params().task), (200, _ROBOTS))
    )
    return _ROBOTS * rate(lambda: envs.step(next(actions)))


def q_updates(at_once: int) -> float:
    from srl_nav.experience.transition import Transition
    from srl_nav.sensing.observation import Observation
    from srl_nav.training.learners.alternating import AlternatingLearner
    from srl_nav.training.learners.base import no_progress

    params = load_params("thesis", "small", {"representation.method": "ground_truth"})
    learner, env = AlternatingLearner(params, no_progress), NavigationEnv("small", params, start="random")
    for step in range(10_000):
        seen = Observation.from_dict(env.reset(seed=step)[0])
        learner.remember(Transition(step, 0, seen, np.zeros(2), step % 3, -0.5, seen, None))
    return at_once * rate(lambda: learner.update_q(at_once))


def race(seed: int, limit: float) -> tuple[Finish, float]:
    """The default recipe on longer and longer drives, and then its ms from observation to action."""
    from srl_nav import load_agent
    from srl_nav.evaluation.trial import summarise
    from srl_nav.recipes import recipe_for
    from srl_nav.training import loop

    world, steps, seconds, success = load_world("small", 0.24), 0, 0.0, 0.0
    while success < RACE_TARGET and seconds < limit:
        steps += RACE_CHECK_EVERY
        settings = {"task.goal": "fixed", "training.check_episodes": 0, "training.steps": steps}
        params = load_params(overrides=settings | {"training.seed": seed})
        with tempfile.TemporaryDirectory() as folder:
            start = time.perf_counter()
            run = loop.train(world, recipe_for(params), Path(folder, "run"))
            seconds += time.perf_counter() - start
            agent = load_agent(run.path)
        success = summarise(
            list(recipe_for(params).trials(agent, world, RACE_CHECK_EPISODES, 0, Purpose.CHECK))
        )["success"]
    env, delays = NavigationEnv(world, params, goal="random"), []
    for episode in range(100):
        obs, info = env.reset(seed=episode)
        agent.reset()
        while "outcome" not in info:
            start = time.perf_counter()
            action = agent.act(obs)
            delays.append(time.perf_counter() - start)
            obs, _, _, _, info = env.step(action)
    return Finish(steps, seconds, success), 1000 * float(np.mean(delays))


def help_seconds() -> float:
    command = [sys.executable, "-c", "from srl_nav.cli.app import main; main()", "--help"]
    return 1 / rate(lambda: subprocess.run(command, check=True, capture_output=True), seconds=0.1)
