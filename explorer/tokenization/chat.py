"""A chat model's tokenizer: its frame is the template that surrounds the user's message."""

import re
from typing import TYPE_CHECKING, cast

from explorer.tokenization.fast import UNTYPABLE, FastTokenizer
from explorer.tokenization.tokenizer import Token, any_of

if TYPE_CHECKING:
    import tokenizers

SAMPLE_MESSAGES = ("a", "!", "1", "猫")  # each may join the template's text in another way


class ChatTokenizer(FastTokenizer):
    """The message is split within its template, since a token may reach from one into the other."""

    def __init__(self, plain: FastTokenizer, before: str, after: str, trims: bool) -> None:
        """Special tokens count in `before` and `after`. In a message they stay text."""
        vars(self).update(vars(plain))
        self.trims = trims
        self.library = plain.library.from_str(plain.library.to_str())
        self.library.encode_special_tokens = True
        self.real_ids: dict[int, int] = {}
        special = {plain.pieces[n]: n for n in plain.special_ids if n in plain.pieces}
        self.before, self.after = (
            re.sub(any_of(special), lambda found: self._stand_in(special[found[0]]), text)
            for text in (before, after)
        )
        samples = [self._within_template(message) for message in SAMPLE_MESSAGES]
        self.opening = min(([one.id for one in sample if one.end <= 0] for sample in samples), key=len)
        self.closing = min(([one.id for one in sample if one.start >= 1] for sample in samples), key=len)

    def _stand_in(self, token_id: int) -> str:
        """Return a text that no message holds, which the library finds as it would that special token."""
        from tokenizers import AddedToken  # late, because the browser lacks it

        text, real = f"{UNTYPABLE}{token_id}{UNTYPABLE}", self.library.get_added_tokens_decoder()[token_id]
        matching = {"lstrip": real.lstrip, "rstrip": real.rstrip, "normalized": real.normalized}
        self.library.add_tokens([AddedToken(text, **matching)])
        self.real_ids[cast(int, self.library.token_to_id(text))] = token_id
        return text

    def _encoding(self, message: str) -> "tokenizers.Encoding":
        message = (message.strip() if self.trims else message).replace(UNTYPABLE, "\ufffd")
        return self.library.encode(self.before + message + self.after, add_special_tokens=False)

    def _within_template(self, message: str) -> list[Token]:
        """Return every token, the template's too, with its place counted from the message's start."""
        whole = self._encoding(message)
        shift = self.trims * (len(message) - len(message.lstrip())) - len(self.before)
        return [
            Token(self.real_ids.get(token_id, token_id), start + shift, end + shift)
            for token_id, (start, end) in zip(whole.ids, whole.offsets, strict=True)
        ]

    def _own(self, count: int) -> slice:
        """Return the message's place among that many tokens."""
        return slice(len(self.opening), max(len(self.opening), count - len(self.closing)))

    def _tokens(self, text: str) -> list[Token]:
        whole = self._within_template(text)
        return [
            Token(token.id, *(max(0, min(place, len(text))) for place in (token.start, token.end)))
            for token in whole[self._own(len(whole))]
        ]

    def _parts(self, text: str) -> tuple[list[int], list[int], list[int]]:
        ids = [self.real_ids.get(token_id, token_id) for token_id in self._encoding(text).ids]
        own = self._own(len(ids))
        return ids[: own.start], ids[own], ids[own.stop :]
