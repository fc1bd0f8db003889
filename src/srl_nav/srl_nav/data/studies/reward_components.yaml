# Thesis 5.2.5: the components under each reward, at size 10 after five updates.
params: thesis
set:
  representation: {state_size: 10, updates: 5}
  training: {episodes: 625, check_episodes: 0}
variants:
  distance: {}
  bearing: {set: {task.reward: bearing, task.reward_scale: 0.13}}
