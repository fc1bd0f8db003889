# studies/rewards.yaml, shortened.
params: thesis
set: {training.episodes: 600, training.check_episodes: 0}
variants:
  distance 0.5: {}
  bearing 0.13: {set: {task.reward: bearing, task.reward_scale: 0.13}}
  ground truth, distance 0.5: {set: {representation.method: ground_truth, training.episodes: 150}}
  ground truth, bearing 0.13:
    set: {representation.method: ground_truth, training.episodes: 150, task.reward: bearing, task.reward_scale: 0.13}
