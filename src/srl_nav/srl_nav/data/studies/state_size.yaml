# Thesis 5.2.1.
params: thesis
set: {training.episodes: 1250, training.check_episodes: 0}
grid:
  representation.state_size: [2, 3, 5, 10, 20, 100]
