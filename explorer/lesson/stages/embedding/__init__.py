"""Embeddings and positions, on either side."""
