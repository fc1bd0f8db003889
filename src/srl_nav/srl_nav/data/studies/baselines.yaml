# Thesis 5.1.2 and 5.4: ground truth, the priors, and the same networks trained end to end.
params: thesis
set: {training.episodes: 1250, training.check_episodes: 0}
grid:
  representation.method: [ground_truth, priors, end_to_end]
