"""The peers' side of each measurement: ir-sim and Stable-Baselines3, from the `bench` extra."""

import itertools
import tempfile
import time
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium.wrappers import TransformObservation

from srl_nav.experiments.speed.timing import RACE_CHECK_EPISODES, RACE_CHECK_EVERY, RACE_TARGET, Finish, rate
from srl_nav.params.loading import load_params
from srl_nav.sensing.image import image_patches
from srl_nav.sim.env import DiscreteActions, NavigationEnv, Obs
from srl_nav.task.actions import action_commands
from srl_nav.task.seeds import Purpose, episode_seed
from srl_nav.yaml_file import to_yaml

# The best of those in benchmarks/tune_peer.py, on a seed that is not raced.
DQN_SETTINGS: dict[str, Any] = {
    "learning_rate": 1e-3,
    "gamma": 0.8,
    "n_steps": 3,
    "batch_size": 128,
    "train_freq": 1,
    "learning_starts": 500,
    "target_update_interval": 250,
    "exploration_final_eps": 0.1,
    "exploration_fraction": 0.005,
    "buffer_size": 50_000,
}
_NETWORK = {"net_arch": [128, 128]}


def simulator_steps() -> float:
    """The room `obstacle` with a 40-beam lidar, which is all that an observation keeps, and no camera."""
    import irsim

    lidar = {
        "name": "lidar2d",
        "range_max": 5,
        "angle_range": 6.283,
        "number": 40,
        "noise": True,
        "std": 0.01,
    }
    robot = {"kinematics": {"name": "diff"}, "shape": {"name": "circle", "radius": 0.24}, "state": [2, 2, 0]}
    walls = {"name": "linestring", "vertices": [[0, 0], [4, 0], [4, 4], [0, 4], [0, 0]]}
    box = {"name": "rectangle", "length": 0.4, "width": 0.4}
    scene = {
        "world": {"height": 4, "width": 4, "step_time": 0.6},
        "robot": robot | {"goal": [3.6, 0.7, 0], "sensors": [lidar]},
        "obstacle": [{"shape": walls, "state": [0, 0, 0]}, {"shape": box, "state": [2.8, 1.35, 0]}],
    }
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "room.yaml").write_text(to_yaml(scene))
        env = irsim.make(f"{folder}/room.yaml", display=False, disable_all_plot=True, log_level="CRITICAL")
    actions = itertools.cycle(
        np.random.default_rng(0).choice(action_commands(load_params().task), 10_000)[..., None]
    )

    def step() -> None:
        env.step(next(actions))
        env.get_lidar_scan()
        if env.done():
            env.reset()

    return rate(step)


def q_updates(at_once: int) -> float:
    """On a state of four values, as ours is."""
    from stable_baselines3 import DQN

    dqn = DQN(
        "MlpPolicy",
        gymnasium.make("CartPole-v1"),
        learning_starts=10_000,
        policy_kwargs=_NETWORK,
        device="cpu",
    )
    dqn.learn(10_000)
    return at_once * rate(lambda: dqn.train(gradient_steps=at_once, batch_size=256))


def race(seed: int, limit: float, settings: dict[str, Any] = DQN_SETTINGS) -> Finish:
    """Its best check, if the time runs out first."""
    import torch
    from stable_baselines3 import DQN
    from stable_baselines3.common.callbacks import ConvertCallback

    torch.set_num_threads(1)  # as ours; more are slower on networks this small
    dqn = DQN("MlpPolicy", _task(), policy_kwargs=_NETWORK, seed=seed, device="cpu", **settings)
    envs, finish = [_task() for _ in range(RACE_CHECK_EPISODES)], Finish(0, 0.0, 0.0)
    resumed_at = time.perf_counter()

    def goes_on(*_: Any) -> bool:
        nonlocal finish, resumed_at
        if dqn.num_timesteps % RACE_CHECK_EVERY == 0:
            seconds = finish.seconds + time.perf_counter() - resumed_at
            finish = Finish(dqn.num_timesteps, seconds, max(finish.success, _check(dqn, envs)))
            resumed_at = time.perf_counter()
        return finish.success < RACE_TARGET and finish.seconds < limit

    dqn.learn(1_000_000, ConvertCallback(goes_on))
    return finish


def _task() -> gymnasium.Env:
    """The image is pooled and the scan scaled as for our own encoder: its stock CNN needs larger images."""

    def features(obs: Obs) -> np.ndarray:
        return np.concatenate([2 * image_patches(obs["image"][None]).ravel() - 1, obs["scan"] / 1.5 - 1])

    env = DiscreteActions(NavigationEnv("small", start="random", goal="fixed"))
    return TransformObservation(env, features, gymnasium.spaces.Box(-5, 5, features(env.reset()[0]).shape))


def _check(dqn: Any, envs: list[gymnasium.Env]) -> float:
    running = {
        env: env.reset(seed=episode_seed(Purpose.CHECK, 0, number))[0] for number, env in enumerate(envs)
    }
    successes = 0
    while running:
        actions = dqn.predict(np.array(list(running.values())), deterministic=True)[0]
        steps = {env: env.step(action) for env, action in zip(running, actions, strict=True)}
        successes += sum(step[4].get("outcome") == "success" for step in steps.values())
        running = {env: step[0] for env, step in steps.items() if "outcome" not in step[4]}
    return successes / len(envs)
