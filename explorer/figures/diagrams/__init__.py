"""SVG drawings: diagrams, and sentences as rows of tokens."""
