"""Benchmarks. Each figure that has a target is a ratio to a baseline timed in the same run."""
