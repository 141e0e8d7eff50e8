"""What earlier releases offered and stored. These tests use only the public surface, and never change."""
