"""The control that drives on wheel odometry alone, as it stands after the exploring drive."""

import numpy as np

from srl_nav.experience.drive import Drive
from srl_nav.geometry.poses import between, compose, pose_to_state
from srl_nav.mapping.slam import sharpen
from srl_nav.navigation.agent import Agent
from srl_nav.params.schema import Params
from srl_nav.representation.encoder import Estimate
from srl_nav.sim.env import NavigationEnv
from srl_nav.sim.world import World
from srl_nav.task.seeds import Purpose, episode_seed


def drift_of(stored: dict[str, np.ndarray], params: Params) -> np.ndarray:
    """Where odometry puts the home frame by the end of a drive."""
    drive = Drive.from_arrays(stored)
    last = sharpen(drive, {0: np.zeros(3)}, params.robot.lidar_x).poses[-1]
    return compose(stored["odom"][-1], between(last, np.zeros(3)))


def score_on_odometry(
    agent: Agent, world: World, params: Params, drift: np.ndarray, episodes: int = 200
) -> float:
    """Success of the agent's policy on that pose. The way to each start is granted without further drift."""
    envs = [NavigationEnv(world, params) for _ in range(episodes)]
    starts = [env.reset(seed=episode_seed(Purpose.EVALUATION, 0, number)) for number, env in enumerate(envs)]
    believed = [compose(drift, between(world.home, info["pose"])) for _, info in starts]
    successes = 0
    for first in range(0, episodes, 50):
        running = {number: (starts[number][0], None) for number in range(first, first + 50)}
        while running:
            latest, previous = zip(*running.values(), strict=True)
            poses = [
                compose(believed[number], obs["odom"]) for number, obs in zip(running, latest, strict=True)
            ]
            estimates = [
                Estimate(pose_to_state(p), obs["scan"]) for p, obs in zip(poses, latest, strict=True)
            ]
            actions = agent.decide(estimates, [obs["goal"] for obs in latest], previous)
            for number, action in zip(list(running), actions, strict=True):
                obs, _, _, _, info = envs[number].step(agent.command(action))
                running[number] = obs, action
                if "outcome" in info:
                    successes += info["outcome"] == "success"
                    del running[number]
    return successes / episodes
