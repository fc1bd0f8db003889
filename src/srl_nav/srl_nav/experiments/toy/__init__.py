"""Jonschkowski and Brock's three tasks, their method, and their baselines."""
