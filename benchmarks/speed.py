"""Simulator steps and Q updates a second. Run it on one core: taskset -c 0 python benchmarks/speed.py"""

import statistics
import time
from collections.abc import Callable

import gymnasium
import numpy as np

import srl_nav  # noqa: F401
from srl_nav.experience.transition import Transition
from srl_nav.params.loading import load_params
from srl_nav.sensing.observation import Observation
from srl_nav.task.actions import action_commands
from srl_nav.training.learners.alternating import AlternatingLearner
from srl_nav.training.learners.base import no_progress


def rate(work: Callable[[], object], count: int) -> int:
    """The median of five timings."""
    rates = []
    for _ in range(5):
        start = time.perf_counter()
        for _ in range(count):
            work()
        rates.append(count / (time.perf_counter() - start))
    return round(statistics.median(rates))


def simulator(world: str) -> int:
    """Random actions, resets included."""
    env = gymnasium.make("srl_nav/Navigation-v0", world=world)
    env.reset(seed=0)
    actions = iter(np.random.default_rng(0).choice(action_commands(load_params().task), 100_000))

    def step() -> None:
        if "outcome" in env.step(next(actions))[4]:
            env.reset()

    return rate(step, 10_000)


def q_updates() -> int:
    params = load_params("thesis", "small")
    learner, env = AlternatingLearner(params, no_progress), gymnasium.make("srl_nav/Navigation-v0")
    for step in range(10_000):
        seen = Observation.from_dict(env.reset(seed=step)[0])
        learner.remember(Transition(0, step, seen, np.zeros(2), step % 3, -0.5, seen, None))
    return rate(learner.update_q, 1000)


if __name__ == "__main__":
    for name in ("small", "large", "l_shape", "obstacle", "realistic", "boxes"):
        print(f"{name}: {simulator(name):,} steps/s")
    print(f"Q updates: {q_updates():,} a second")
