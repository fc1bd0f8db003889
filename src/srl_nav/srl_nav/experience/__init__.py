"""What the robot has been through: steps, replay, and the room as its own scans show it."""
