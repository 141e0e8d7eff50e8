"""The training loop, its losses and optimiser, and the state from which it resumes. Start at `trainer.py`."""
