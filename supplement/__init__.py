"""Extra training pairs for the bundled model: what a class types and its corpus lacks."""
