"""A Latin word that passes between Japanese and English keeps the cuts that it has in the source.

Left to itself, the tokenizer would cut "▁not|ion" in the source and "N|otion" in the target. With the
same cuts on both sides, the model copies token by token, which works for words that it has never seen.
"""

import re
from itertools import accumulate, pairwise

from sentencepiece import SentencePieceProcessor

WORD = re.compile("[A-Za-z]{2,}")
SPACE = "▁"


def cut_as_source(source: list[int], target: list[int], spm: SentencePieceProcessor) -> list[int]:
    cuts = {word.lower(): inner for word, _, _, inner in _words(source, spm)}
    for word, start, stop, _ in reversed(_words(target, spm)):
        if word.lower() in cuts:
            chunks = [word[a:b] for a, b in pairwise([0, *cuts[word.lower()], len(word)])]
            spaced = spm.id_to_piece(target[start]).startswith(SPACE)
            first = spm.encode(f"a {chunks[0]}")[1:] if spaced else spm.encode(chunks[0])
            rest = [token for chunk in chunks[1:] for token in spm.encode(chunk)]
            if spm.decode([target[0], *first, *rest]) == spm.decode([target[0], *target[start:stop]]):
                target = target[:start] + first + rest + target[stop:]
    return target


def _words(tokens: list[int], spm: SentencePieceProcessor) -> list[tuple[str, int, int, list[int]]]:
    """Each Latin word, the tokens where it starts and stops, and the letters at which it is cut."""
    pieces = ["?" if spm.is_byte(token) else spm.id_to_piece(token) for token in tokens]
    ends = list(accumulate(map(len, pieces)))
    found = []
    for word in WORD.finditer("".join(pieces)):
        inner = [end - word.start() for end in ends if word.start() < end < word.end()]
        start = sum(end <= word.start() for end in ends)
        found.append((word[0], start, start + len(inner) + 1, inner))
    return found
