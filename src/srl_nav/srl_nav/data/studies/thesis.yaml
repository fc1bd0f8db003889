# The thesis recipe as it ships, with its checks, and then under changed conditions.
params: thesis
variants:
  small, ground truth: {set: {representation.method: ground_truth, training.episodes: 100}}
  small: {}
score:
  light at 30%: {set: {sim.light: 0.3}, episodes: 50}
  light at 150%: {set: {sim.light: 1.5}, episodes: 50}
  warm tint: {set: {sim.tint: [1.2, 1.0, 0.7]}, episodes: 50}
  cluttered: {set: {sim.clutter: 1.0}, episodes: 50}
  delay of 200 ms: {set: {sim.command_delay: 0.2}, episodes: 50}
