"""World files, the built-in simulator and the Gymnasium environment."""
