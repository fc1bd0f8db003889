"""The nodes that run on the robot."""
