"""Simulated robots, faults and graphs, which the tests and the benchmarks share."""
