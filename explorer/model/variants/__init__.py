"""What later models changed, one idea a file. `model/parts.py` picks those that a config asks for."""
