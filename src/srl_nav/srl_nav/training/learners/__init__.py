"""Learners turn transitions into agents. They never see the world or the simulator."""
