"""The choice of the next token, and the loop."""
