"""Tokenizers in pure Python, for the browser, which has neither `sentencepiece` nor `tokenizers`.

They cover only what the bundled models use, and give the same tokens at the same places as those libraries.
"""
