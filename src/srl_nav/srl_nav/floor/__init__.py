"""What the camera sees on the floor, below the lidar."""
