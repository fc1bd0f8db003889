"""Agents, learners, the training loop, the run folder and evaluation."""
