# Thesis tables 5.1 to 5.3: what the components follow, after 400 episodes of random actions.
params: thesis
set:
  policy: {epsilon: 1.0}
  representation: {state_size: 10, updates: 1, update_every: 400, batches: 600}  # its "five epochs", read as five updates
  training: {episodes: 400, check_episodes: 0}
variants:
  table 5.1: {}
  table 5.2: {set: {task.turn_rates: [0.0, 0.3, -0.3]}}
  table 5.3: {set: {task.turn_rates: [0.0, 0.3, -0.3], task.reward: bearing, task.reward_scale: 0.13}}
