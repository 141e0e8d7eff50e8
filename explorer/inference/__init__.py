"""Running a model on a text, and giving the result as NumPy. Start at `engine.py`."""
