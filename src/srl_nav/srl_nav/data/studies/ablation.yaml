# Each prior removed in turn. Starts are random: from one start even an untrained encoder will do.
set:
  representation: {method: priors}
  task: {goal: fixed}
  training: {steps: 10000, check_episodes: 0}
  sim: {randomise: none}
variants:
  all four: {}
  no temporal coherence: {set: {representation.temporal_weight: 0}}
  no proportionality: {set: {representation.proportionality_weight: 0}}
  no repeatability: {set: {representation.repeatability_weight: 0}}
  no causality: {set: {representation.causality_weight: 0}}
  untrained: {set: {representation.method: untrained}}
  ground truth: {set: {representation.method: ground_truth, practice.enabled: false}}
