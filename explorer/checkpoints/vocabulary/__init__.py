"""A folder's files become a tokenizer, built as `transformers` would build it. Start at `building.py`."""
