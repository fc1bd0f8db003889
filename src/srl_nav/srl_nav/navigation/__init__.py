"""From observations and a goal to commands."""
