"""What release 1.0.0 offered and stored. These tests use only the public surface, and never change."""
