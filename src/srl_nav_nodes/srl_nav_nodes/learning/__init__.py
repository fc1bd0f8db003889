"""Fitting, saving and swapping models."""
