# studies/real_world.yaml, not scored in Gazebo.
world: ../../../studies/worlds/ring.yaml
params: thesis
set:
  task: {reward_scale: 0.5}
  representation: {state_size: 5, update_every: 250}
  training: {episodes: 1250, check_episodes: 0}
grid:
  representation.updates: [1, 3]
score:
  cluttered: {set: {sim.clutter: 1.0}}
  light 30%: {set: {sim.light: 0.3}}
  light 150%: {set: {sim.light: 1.5}}
