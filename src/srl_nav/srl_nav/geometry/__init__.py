"""Planar poses and grids."""
