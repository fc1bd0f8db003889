# Obbink's 2020 thesis, chapter 4. docs/method.md lists the values that it leaves open.
/**:
  ros__parameters:
    sim:
      lidar_beams: 720
      randomise: none
    task:
      start: fixed
      goal: fixed
      speeds: [0.15, 0.0, 0.0]
      turn_rates: [0.0, 0.15, -0.15]
      action_mode: timed
      step_interval: 0.6
      reward: distance
      goal_reward: 20.0
      crash_reward: -20.0
    representation:
      method: priors
      sensors: [camera, lidar]
      state_size: 10
      pairing: reward
      temporal_weight: 3.0
      proportionality_weight: 15.0
      repeatability_weight: 15.0
      causality_weight: 15.0
      similar_reward: 0.0001
      different_reward: 0.3
      learning_rate: 0.001
      l2: 0.003
      batches: 120
      batch_size: 256
      buffer: 20000
      updates: 5
      update_every: 200
      stabilise: false
    policy:
      hidden: [128, 128]
      learning_rate: 0.001
      l2: 0.003
      gamma: 0.97
      epsilon: 0.35
      max_repeat: 1
      lidar_aid: false
      batch_size: 256
      buffer: 10000
      n_step: 1
      reencode: false
    practice:
      enabled: false
    training:
      steps: 0
      episodes: 1500

# The thesis changes its protocol from room to room. A section applies to the world of its name.
/world/small:
  ros__parameters:
    task: {reward_scale: 0.5}
    representation: {state_size: 5, updates: 3, update_every: 125}
    training: {episodes: 600}
/world/large:
  ros__parameters:
    task: {reward_scale: 0.2}
/world/l_shape:
  ros__parameters:
    task: {reward_scale: 0.15}
    policy: {lidar_aid: true}
/world/obstacle:
  ros__parameters:
    task: {reward_scale: 0.2}
    policy: {lidar_aid: true}
/world/realistic:
  ros__parameters:
    task: {reward_scale: 0.2}
/world/boxes:
  ros__parameters:
    task: {reward_scale: 0.5}
    representation: {state_size: 5, updates: 3, update_every: 250}
    training: {episodes: 1000}
