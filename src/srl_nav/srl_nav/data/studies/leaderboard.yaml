# Every method on one recorded drive, with one budget. `srl-nav compare` runs this, or a part of it.
kind: offline
seeds: 5
set:
  training: {steps: 40000}
  representation: {method: priors, state_size: 8, updates: 1, batches: 1200, batch_size: 128, learning_rate: 0.002, l2: 0.00001}
  policy: {hidden: [128, 128], gamma: 0.92, learning_rate: 0.004, offline_updates: 16000}
grid:
  world: [obstacle, alike]
variants:
  ground_truth: {set: {representation.method: ground_truth, practice.enabled: false}}
  thesis: {}
  motion: {set: {representation.priors: motion}}
  forward: {set: {representation.priors: forward}}
  inverse: {set: {representation.priors: inverse}}
  reward: {set: {representation.priors: reward}}
  vae: {set: {representation.priors: vae}}
  time_contrastive: {set: {representation.priors: time_contrastive}}
  forward,inverse,reward: {set: {representation.priors: "forward,inverse,reward"}}
  recurrent: {set: {representation.network: recurrent}}
  recurrent_reward: {set: {representation.network: recurrent, representation.priors: reward}}
  end_to_end: {set: {representation.method: end_to_end}}
  autoencoder: {set: {representation.method: autoencoder}}
  pca: {set: {representation.method: pca}}
  untrained: {set: {representation.method: untrained}}
