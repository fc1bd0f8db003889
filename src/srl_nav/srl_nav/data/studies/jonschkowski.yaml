# Jonschkowski and Brock's three tasks: their linear encoder against the baselines, after 5,000 steps.
kind: toy
variants:
  navigation from above: {set: {task: navigation_top}}
  egocentric navigation: {set: {task: navigation_egocentric}}
  slot cars: {set: {task: slot_cars}}
  extended navigation: {set: {task: extended_navigation, state_size: 5}}
grid:
  method: [priors, raw_pixels, pca, slow_features, autoencoder, ground_truth]
