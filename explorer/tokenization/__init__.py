"""Text to token ids and back: one `Tokenizer`, with `tokenizers`, SentencePiece or MeCab behind it."""

from explorer.tokenization.misreading import Misreading
from explorer.tokenization.tokenizer import Tokenizer

__all__ = ["Misreading", "Tokenizer"]
