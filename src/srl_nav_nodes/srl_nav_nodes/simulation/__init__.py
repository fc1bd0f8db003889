"""A simulator behind the robot's topics."""
