"""Choosing the phrases that are true of this model and this run. The phrases are in `locales/`."""
