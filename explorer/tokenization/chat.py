"""A chat model's tokenizer: its frame is the template that surrounds the user's message."""

import tokenizers

from explorer.tokenization.fast import FastTokenizer
from explorer.tokenization.tokenizer import Token

ANY_MESSAGE = "a"


class ChatTokenizer(FastTokenizer):
    def __init__(self, plain: FastTokenizer, before: str, after: str) -> None:
        """Special tokens count in `before` and `after`. In a message they stay text."""
        vars(self).update(vars(plain))
        self.lead = before[len(before.rstrip()) :]  # a space may belong to the message's first token
        reading_special = tokenizers.Tokenizer.from_str(plain.library.to_str())
        whole = reading_special.encode(before + ANY_MESSAGE + after, add_special_tokens=False)
        first, last = (whole.char_to_token(len(text)) for text in (before.rstrip(" "), before))
        assert last is not None
        self.opening, self.closing = whole.ids[: last if first is None else first], whole.ids[last + 1 :]

    def _tokens(self, text: str) -> list[Token]:
        skipped = len(self.lead)
        return [
            Token(token.id, max(0, token.start - skipped), max(0, token.end - skipped))
            for token in super()._tokens(self.lead + text)
            if token.end > len(self.lead.rstrip(" "))
        ]
