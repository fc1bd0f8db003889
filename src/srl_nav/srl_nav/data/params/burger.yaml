# A TurtleBot3 Burger, with the default recipe. It has no camera, so where places look alike it needs a hint of its pose.
/**:
  ros__parameters:
    robot:
      # The body sweeps 0.125 m, but an LDS-02 is blind to 0.192 m behind the axle.
      radius: 0.2
      body_front: 0.038
      body_back: 0.102
      body_width: 0.14
      wheel_separation: 0.16
      max_speed: 0.209  # the servos' limit, though 0.22 is advertised
      max_turn_rate: 2.84
      lidar_x: -0.032
      lidar_z: 0.182
    sim:
      lidar: lds02
    task:
      speeds: [0.2, 0.176, 0.176, 0.1, 0.1, 0.1, 0.0, 0.0, 0.0, 0.0]
      turn_rates: [0.0, 0.38, -0.38, 0.0, 0.8, -0.8, 0.45, -0.45, 1.4, -1.4]
    representation:
      sensors: [lidar]
