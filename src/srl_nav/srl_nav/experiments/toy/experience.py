"""Random exploration in one of the tasks, with each action repeated a fixed number of steps later."""

from typing import NamedTuple

import numpy as np

from srl_nav.experiments.toy.envs import ToyEnv

PAIR_DISTANCE = 100


class Experience(NamedTuple):
    """One unbroken run, with one more observation and truth than there are steps."""

    observations: np.ndarray  # flat, from 0 to 1
    actions: np.ndarray
    rewards: np.ndarray
    truths: dict[str, np.ndarray]

    def pairs(self) -> np.ndarray:
        """Steps that lie `PAIR_DISTANCE` apart and share their action."""
        first = np.flatnonzero(self.actions[:-PAIR_DISTANCE] == self.actions[PAIR_DISTANCE:])
        return np.stack([first, first + PAIR_DISTANCE], axis=1)


def flat(images: np.ndarray) -> np.ndarray:
    return images.reshape(len(images), -1).astype(np.float32) / 255


def explore(env: ToyEnv, steps: int, seed: int) -> Experience:
    blocks = -(-steps // (2 * PAIR_DISTANCE))
    drawn = np.random.default_rng([seed, 1]).integers(len(env.commands), size=(blocks, PAIR_DISTANCE))
    actions = np.tile(drawn, 2).ravel()[:steps]
    image, truth = env.reset(seed=seed)
    images, rewards, _, _, truths = zip(*map(env.step, actions.tolist()), strict=True)
    by_name = {name: np.array([each[name] for each in (truth, *truths)]) for name in truth}
    return Experience(flat(np.array([image, *images])), actions, np.array(rewards, np.float32), by_name)
