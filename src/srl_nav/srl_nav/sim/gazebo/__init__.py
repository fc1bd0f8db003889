"""Gazebo Fortress as a second simulator."""
