"""Numbers derived from a run."""
