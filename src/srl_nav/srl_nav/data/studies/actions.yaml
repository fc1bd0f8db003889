# Thesis 5.1.4: actions that last a fixed time, against actions that end at their setpoint.
params: thesis
set: {training.episodes: 2000, training.check_episodes: 0, representation.update_every: 250}
grid:
  task.action_mode: [timed, setpoint]
