"""The thesis's obstacle avoidance for random actions (its Algorithm 4)."""

import numpy as np

from srl_nav.task.actions import turn_on_the_spot

BLOCKED_RANGE = 0.7


def avoiding_turn(scan: np.ndarray, commands: np.ndarray) -> int | None:
    """The turn on the spot towards the freer side if the front quarter is blocked, else None."""
    if min(scan[:5].min(), scan[-5:].min()) >= BLOCKED_RANGE:
        return None
    side = 1 if scan[5:10].min() >= scan[-10:-5].min() else -1
    return turn_on_the_spot(commands, side)
