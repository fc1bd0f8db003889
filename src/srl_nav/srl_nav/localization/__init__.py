"""Where on the map the robot is, and whether that is sure."""
