# studies/transfer.yaml, shortened.
world: large
params: thesis
set: {training.check_episodes: 0}
variants:
  source: {set: {training.episodes: 500}}
  bottom right: {goal: [1.6, -1.3], encoder_from: source, set: &frozen {representation.frozen: true, training.episodes: 150}}
  top right: {goal: [1.6, 1.3], encoder_from: source, set: *frozen}
  top left: {goal: [-1.6, 1.3], encoder_from: source, set: *frozen}
  bottom left: {goal: [-1.6, -1.3], encoder_from: source, set: *frozen}
  middle right: {goal: [1.6, 0], encoder_from: source, set: *frozen}
