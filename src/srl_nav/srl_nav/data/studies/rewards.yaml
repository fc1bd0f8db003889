# Thesis 5.2.5: the bearing reward against the distance reward, on the priors and on ground truth.
params: thesis
set: {training.episodes: 1250, training.check_episodes: 0}
variants:
  distance 0.5: {set: {task.reward: distance, task.reward_scale: 0.5}}
  distance 1.0: {set: {task.reward: distance, task.reward_scale: 1.0}}
  bearing 0.13: {set: {task.reward: bearing, task.reward_scale: 0.13}}
  bearing 0.5: {set: {task.reward: bearing, task.reward_scale: 0.5}}
grid:
  representation.method: [priors, ground_truth]
