"""Measurements: `python -m benchmarks.speed` and `python -m benchmarks.limits`."""
