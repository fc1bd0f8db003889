"""Episode seeds, in sets that cannot overlap."""

from enum import IntEnum


class Purpose(IntEnum):
    TRAINING = 1
    CHECK = 2
    EVALUATION = 3


def episode_seed(purpose: Purpose, seed: int, episode: int) -> int:
    """A 64-bit seed; the purpose has bits of its own, so training never meets a scored episode."""
    return purpose << 61 | seed << 30 | episode
