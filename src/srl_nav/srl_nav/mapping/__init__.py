"""Scan matching, the pose graph and the map."""
