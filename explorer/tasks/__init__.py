"""What a model can be asked to do."""
