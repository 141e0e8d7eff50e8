"""Measurements for `docs/benchmarks.md`. Run each from the project's folder: `python -m benchmarks.NAME`."""

from pathlib import Path

DATA = Path(__file__).with_name("data")  # the sentences and questions on which models are scored
