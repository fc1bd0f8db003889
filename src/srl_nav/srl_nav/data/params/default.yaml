# The best recipe that we know: explore once, learn a pose with the motion prior, practise any goal.
# These are the schema's defaults. Copy the file to change them; docs/parameters.md lists every key.
/**:
  ros__parameters:
    sim:
      randomise: background,camera
    task:
      start: random
      goal: random
    representation:
      method: motion
      sensors: [camera, lidar]
    practice:
      enabled: true
    training:
      steps: 10000
