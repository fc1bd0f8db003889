"""The parts that the launch files share."""
