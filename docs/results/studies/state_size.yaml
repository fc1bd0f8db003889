# studies/state_size.yaml, shortened, and without size 20.
params: thesis
set: {training.episodes: 600, training.check_episodes: 0}
grid:
  representation.state_size: [2, 3, 5, 10, 100]
