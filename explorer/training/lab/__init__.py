"""Training a very small model while somebody watches. Start at `learning.py`."""
