"""Training and scoring models. Start at `loop/trainer.py`; `job.py` takes a run from files to a folder."""
