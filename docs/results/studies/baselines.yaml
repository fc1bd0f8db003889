# studies/baselines.yaml, shortened. A step of end_to_end costs ten times as much as one of the others.
params: thesis
set: {training.check_episodes: 0}
variants:
  ground_truth: {set: {representation.method: ground_truth, training.episodes: 150}}
  priors: {set: {training.episodes: 600}}
  end_to_end: {set: {representation.method: end_to_end, training.episodes: 400}}
