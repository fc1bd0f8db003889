"""Grids of training runs, on local cores or a Ray cluster."""
