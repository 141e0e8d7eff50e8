"""The linear layer, which scores the vocabulary."""
