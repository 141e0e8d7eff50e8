"""The residual sum, and normalisation."""
