"""Tries settings for Stable-Baselines3's side of `srl-nav bench`. Usage: python benchmarks/tune_peer.py"""

from results import keep, read_results

from srl_nav.experiments.speed.peers import DQN_SETTINGS, race

SEED, LIMIT = 100, 90  # a seed that is not raced; seconds
BASE = DQN_SETTINGS | {"gamma": 0.97}
CHANGES = (
    {},
    {"n_steps": 1},
    {"gamma": 0.9},
    {"learning_rate": 3e-4},
    {"train_freq": 4},
    {"exploration_final_eps": 0.3},
    {"gamma": 0.8},
    {"gamma": 0.9, "train_freq": 4},
    {"gamma": 0.9, "learning_starts": 100, "exploration_fraction": 0.001},
)

if __name__ == "__main__":
    for change in CHANGES:
        if all(row["change"] != change for row in read_results("peer_tuning")):
            finish = race(SEED, LIMIT, BASE | change)
            keep("peer_tuning", change=change, **{key: round(x, 2) for key, x in finish._asdict().items()})
