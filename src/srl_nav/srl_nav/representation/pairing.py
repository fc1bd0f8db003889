"""Chooses the pairs of steps in a batch that the priors compare."""

import numpy as np

from srl_nav.params.schema import RepresentationParams


def select_pairs(
    actions: np.ndarray, rewards: np.ndarray, reward_changes: np.ndarray, params: RepresentationParams
) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of like steps, and pairs with one action but different rewards.

    The first step of an episode has NaN for its change of reward, which pairs with nothing.
    """
    same_action = actions[:, None] == actions
    reward_gap = np.abs(rewards[:, None] - rewards)
    if params.pairing == "reward":
        alike = np.abs(reward_changes[:, None] - reward_changes) <= params.similar_reward
        different = reward_gap > params.different_reward
    else:
        alike, different = same_action, reward_gap > 0
    return np.argwhere(np.triu(alike, 1)), np.argwhere(np.triu(same_action & different, 1))
