"""Self-attention, masked self-attention and cross-attention."""
