"""Encoders, the priors that train them, and the state that they give while driving."""
