"""Launch arguments, and bringing the nodes up."""
