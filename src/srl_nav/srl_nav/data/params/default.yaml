# The best recipe that we know: explore until the place is mapped, learn how it looks, drive with the shipped DQN.
# These are the schema's defaults. Copy the file to change them; docs/parameters.md lists every key.
/**:
  ros__parameters:
    task:
      start: random
      goal: random
    representation:
      method: motion
      sensors: [camera, lidar]
    practice:
      enabled: true
