"""Lifecycle nodes around the srl_nav library."""
