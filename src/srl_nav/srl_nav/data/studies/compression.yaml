# Not in the thesis: its protocol for `small`, with encoders that know no physics.
params: thesis
set: {training.episodes: 1250, training.check_episodes: 0}
grid:
  representation.method: [priors, pca, autoencoder, untrained]
