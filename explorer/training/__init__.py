"""Making and scoring checkpoints. Start at `trainer.py`; `job.py` takes a run from files to a folder."""
