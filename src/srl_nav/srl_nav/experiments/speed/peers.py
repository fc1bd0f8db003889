"""The peers' side of each measurement: ir-sim and Stable-Baselines3, from the `bench` extra."""

import itertools
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium.wrappers import TransformObservation

from srl_nav.experiments.speed.timing import RACE_CHECK_EPISODES, RACE_CHECK_EVERY, RACE_TARGET, Finish, rate
from srl_nav.params.schema import Params
from srl_nav.sensing.image import image_patches
from srl_nav.sim.env import DiscreteActions, NavigationEnv, Obs
from srl_nav.sim.scene import DX, DY, RADIUS, X, Y
from srl_nav.sim.world import World, load_world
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


def simulator_steps(world_name: str, beams: int) -> float:
    """The same walls and things, with a lidar and no camera."""
    import irsim

    world, params = load_world(world_name, Params().robot.radius), Params()
    lidar = {"name": "lidar2d", "range_max": params.sim.lidar_range, "angle_range": 6.283, "number": beams}
    (low, high), body = world.bounds, {"name": "circle", "radius": params.robot.radius}
    scene = {
        "world": {
            "width": float(high[0] - low[0]),
            "height": float(high[1] - low[1]),
            "offset": low.tolist(),
            "step_time": params.task.step_interval,
        },
        "robot": {
            "kinematics": {"name": "diff"},
            "shape": body,
            "state": list(world.home),
            "goal": [*high.tolist(), 0],
            "sensors": [lidar | {"noise": True, "std": params.sim.range_noise}],
        },
        "obstacle": [{"shape": shape, "state": [0, 0, 0]} for shape in _outlines(world)],
    }
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "room.yaml").write_text(to_yaml(scene))
        env = irsim.make(f"{folder}/room.yaml", display=False, disable_all_plot=True, log_level="CRITICAL")
    actions = itertools.cycle(
        np.random.default_rng(0).choice(action_commands(params.task), 10_000)[..., None]
    )

    def step() -> None:
        env.step(next(actions))
        env.get_lidar_scan()
        if env.done():
            env.reset()

    return rate(step)


def _outlines(world: World) -> list[dict[str, Any]]:
    """Faces that meet are joined into one line, as ir-sim pays for each object."""
    import shapely

    shapes = world.scene.shapes
    faces = shapes[shapes[:, RADIUS] == 0]
    ends = np.stack([faces[:, [X, Y]], faces[:, [X, Y]] + faces[:, [DX, DY]]], axis=1).round(6)
    lines = shapely.get_parts(shapely.line_merge(shapely.multilinestrings(ends)))
    circles = shapes[shapes[:, RADIUS] > 0][:, [X, Y, RADIUS]].tolist()
    return [{"name": "linestring", "vertices": shapely.get_coordinates(line).tolist()} for line in lines] + [
        {"name": "circle", "center": [x, y], "radius": radius} for x, y, radius in circles
    ]


def _dqn(*arguments: Any, **options: Any) -> Any:
    """Its logger would load TensorFlow, after which loading PyTorch's Triton crashes."""
    sys.modules.setdefault("tensorflow", None)  # type: ignore[arg-type]
    from stable_baselines3 import DQN

    return DQN(*arguments, **options)


def q_updates(at_once: int) -> float:
    """On a state of four values, as ours is."""
    dqn = _dqn(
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

    torch.set_num_threads(1)  # as ours; more are slower on networks this small
    dqn = _dqn("MlpPolicy", _task(), policy_kwargs=_NETWORK, seed=seed, device="cpu", **settings)
    envs, finish = [_task() for _ in range(RACE_CHECK_EPISODES)], Finish(0, 0.0, 0.0)
    resumed_at = time.perf_counter()

    def goes_on(*_: Any) -> bool:
        nonlocal finish, resumed_at
        if dqn.num_timesteps % RACE_CHECK_EVERY == 0:
            seconds = finish.seconds + time.perf_counter() - resumed_at
            finish = Finish(dqn.num_timesteps, seconds, max(finish.success, _check(dqn, envs)))
            resumed_at = time.perf_counter()
        return finish.success < RACE_TARGET and finish.seconds < limit

    dqn.learn(1_000_000, goes_on)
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
