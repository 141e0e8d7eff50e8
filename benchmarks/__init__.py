"""Measurements for `docs/benchmarks.md`. Run each from the project's folder: `python -m benchmarks.NAME`."""
