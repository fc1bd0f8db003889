# Thesis 5.3.1: an encoder that was trained for one goal is frozen, and a new policy learns each of five.
world: large
params: thesis
set: {training.check_episodes: 0}
variants:
  source: {set: {training.episodes: 1700}}
  bottom right: {goal: [1.6, -1.3], encoder_from: source, set: &frozen {representation.frozen: true, training.episodes: 1250}}
  top right: {goal: [1.6, 1.3], encoder_from: source, set: *frozen}
  top left: {goal: [-1.6, 1.3], encoder_from: source, set: *frozen}
  bottom left: {goal: [-1.6, -1.3], encoder_from: source, set: *frozen}
  middle right: {goal: [1.6, 0], encoder_from: source, set: *frozen}
