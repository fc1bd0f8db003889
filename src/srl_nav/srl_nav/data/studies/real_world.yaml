# Thesis 5.3.3. Gazebo, a cluttered background and other light stand in for the robot.
world: worlds/ring.yaml
params: thesis
set:
  task: {reward_scale: 0.5}
  representation: {state_size: 5, update_every: 250}
  training: {episodes: 1250, check_episodes: 0}
grid:
  representation.updates: [1, 3]
score:
  Gazebo: {sim: gazebo, episodes: 100}
  cluttered: {set: {sim.clutter: 1.0}}
  light 30%: {set: {sim.light: 0.3}}
  light 150%: {set: {sim.light: 1.5}}
