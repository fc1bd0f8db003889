"""Drives agents in a simulator, and scores them."""
