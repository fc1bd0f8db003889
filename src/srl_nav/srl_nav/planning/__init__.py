"""Costmaps, paths and exploration."""
