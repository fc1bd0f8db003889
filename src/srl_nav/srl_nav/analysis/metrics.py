"""How well a state tells where the robot is, at poses that training never chose."""

import numpy as np
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score

from srl_nav.geometry.poses import between
from srl_nav.params.schema import Params
from srl_nav.sensing.observation import Observation
from srl_nav.sim.env import NavigationEnv
from srl_nav.sim.world import World
from srl_nav.task.seeds import Purpose, episode_seed


def random_views(world: World, params: Params, count: int = 2000) -> tuple[Observation, np.ndarray]:
    """Observations from random starts, and their true poses in the home frame."""
    env = NavigationEnv(world, params, start="random", goal="random")
    starts = [env.reset(seed=episode_seed(Purpose.EVALUATION, 0, number)) for number in range(count)]
    observations = Observation.stack([Observation.from_dict(obs) for obs, _ in starts])
    return observations, between(world.home, np.array([info["pose"] for _, info in starts]))


def linear_r2(states: np.ndarray, poses: np.ndarray) -> tuple[float, float]:
    """R^2 for x and y of a linear probe, fitted on one half and scored on the other."""
    half = len(states) // 2
    probe = LinearRegression().fit(states[:half].astype(float), poses[:half, :2])
    x, y = r2_score(poses[half:, :2], probe.predict(states[half:]), multioutput="raw_values")
    return float(x), float(y)
