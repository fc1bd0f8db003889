"""Tries settings for Stable-Baselines3's side of `srl-nav bench`. Usage: python benchmarks/tune_peer.py"""

from results import keep, read_results

from srl_nav.bench.peers import race

SEED, LIMIT = 100, 90  # a seed that is not raced; seconds
BASE = {
    "learning_rate": 1e-3,
    "gamma": 0.97,
    "n_steps": 3,
    "batch_size": 128,
    "train_freq": 1,
    "learning_starts": 500,
    "target_update_interval": 250,
    "exploration_final_eps": 0.1,
    "exploration_fraction": 0.005,
    "buffer_size": 50_000,
}
CHANGES = (
    {},
    {"n_steps": 1},
    {"gamma": 0.9},
    {"learning_rate": 3e-4},
    {"train_freq": 4},
    {"exploration_final_eps": 0.3},
)

if __name__ == "__main__":
    for change in CHANGES:
        if all(row["change"] != change for row in read_results("peer_tuning")):
            finish = race(SEED, LIMIT, BASE | change)
            keep("peer_tuning", change=change, **{key: round(x, 2) for key, x in finish._asdict().items()})
