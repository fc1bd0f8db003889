"""Actions, rewards and the rules of an episode."""
