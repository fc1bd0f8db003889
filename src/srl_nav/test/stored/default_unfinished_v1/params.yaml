/**:
  ros__parameters:
    robot: {radius: 0.24, body_front: 0.076, body_back: 0.197, body_width: 0.265, wheel_separation: 0.287, 
        max_speed: 0.26, max_turn_rate: 1.82, lidar_x: -0.064, lidar_z: 0.132, camera_x: 0.076, camera_z: 
        0.103, camera_fov: 1.056}
    sim:
      lidar: ideal
      lidar_beams: 360
      lidar_range: 5.0
      lidar_dropout: 0.0
      image_scale: 1
      light: 1.0
      tint: [1.0, 1.0, 1.0]
      clutter: 0.0
      camera_pitch: 0.0
      camera_yaw: 0.0
      wheel_noise: 0.03
      range_noise: 0.01
      pixel_noise: 0.007
      wheel_mismatch: 0.0
      odometry_scale: 1.0
      acceleration: 0.0
      command_delay: 0.0
      randomise: background,camera
    task:
      start: random
      goal: random
      speeds: [0.25, 0.25, 0.25, 0.1, 0.1, 0.1, 0.0, 0.0, 0.0, 0.0]
      turn_rates: [0.0, 0.45, -0.45, 0.0, 0.8, -0.8, 0.45, -0.45, 1.4, -1.4]
      action_mode: timed
      step_interval: 0.6
      max_steps: 300
      goal_radius: 0.125
      reward: distance
      reward_scale: 0.0
      goal_reward: 20.0
      crash_reward: -20.0
    representation:
      method: motion
      sensors: [camera, lidar]
      network: thesis
      frozen: false
      state_size: 5
      pairing: reward
      temporal_weight: 3.0
      proportionality_weight: 15.0
      repeatability_weight: 15.0
      causality_weight: 15.0
      extra_priors: none
      extra_weight: 1.0
      similar_reward: 0.0001
      different_reward: 0.3
      learning_rate: 0.001
      l2: 0.003
      batches: 120
      batch_size: 256
      buffer: 20000
      updates: 6
      update_every: 40
      stabilise: true
    motion: {batches: 250, refit_every: 5000, refit_effort: 0.5}
    policy:
      hidden: [128, 128]
      learning_rate: 0.001
      l2: 0.0
      gamma: 0.97
      epsilon: 0.2
      max_repeat: 4
      lidar_aid: false
      batch_size: 256
      buffer: 10000
      n_step: 3
      average_episodes: 10
      reencode: true
    practice:
      enabled: true
      hidden: [32]
      updates: 50
      gamma: 0.85
      margin: 0.03
    training: {seed: 0, steps: 160, episodes: 0, save_every: 30.0, check_every: 25, check_episodes: 0}
    graph:
      clock: real_time
      command_timeout: 0.7
      wait_for_learner: true
      episodes: 0
      goal: [0.7, -0.7]
      reset: drive
    guard: {cmd_vel: twist, silence: 0.3, scan_timeout: 0.5, margin: 0.01}
