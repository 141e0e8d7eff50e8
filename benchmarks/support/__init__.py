"""What several benchmarks share. None of these is run by itself."""
