# The control: the default recipe's map, localizer and planner, with a path follower and no network.
/**:
  ros__parameters:
    representation:
      method: classical
      sensors: [lidar]
