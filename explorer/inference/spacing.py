"""Whether a space belongs between two pieces of text that were written apart."""

import unicodedata

from explorer.tasks.scripts import UNSPACED
from explorer.tokenization import Tokenizer

OPENING = ("Ps", "Pi")  # Unicode's categories for ( and “
JOINING = "-–—/$£€¥#@"  # the next word touches these


def is_white_space(tokenizer: Tokenizer, token_id: int) -> bool:
    return tokenizer.bytes_of(token_id).decode(errors="replace").isspace()


def needs_space(before: str, after: str) -> bool:
    """Return whether `after` begins a new word, in a script that puts spaces between words."""
    last, first = before[-1:], after[:1]
    if not (last.strip() and first.strip()) or UNSPACED.search(last + first):
        return False
    opens_quote = before.count('"') % 2 == 1
    if unicodedata.category(last) in OPENING or last in JOINING or (last == '"' and opens_quote):
        return False
    if first == '"':
        return not opens_quote
    return first.isalnum() or unicodedata.category(first) in (*OPENING, "Sc")
