"""Small edits to a sentence, for experiments that need a second one."""

import re
import unicodedata
from itertools import combinations, islice

from torch import cosine_similarity

from explorer.analysis.measures import nearest
from explorer.lesson.experiments.bench.runs import rerun
from explorer.lesson.scene import Scene
from explorer.running.runs import Run
from explorer.tokenization import Tokenizer

# Over one letter for each token (see `_letter`): a spaced word, or a Japanese noun before its particle.
WORD = re.compile("Wa*|(K+|T+)(?=P)")
PARTICLES = {"は", "が", "を", "に", "の", "と", "へ", "も", "で", "から", "まで", "です", "だ"}
MOST_WORDS = 8


def replaced(scene: Scene) -> str:
    """The sentence with a similar word in place of the followed token."""
    tokenizer, ids = scene.checkpoint.source, scene.run.trace.source_ids.tolist()
    ids[scene.place.token] = similar_words(rerun(scene), tokenizer, ids[scene.place.token], decoder=False)[0]
    return tokenizer.decode(ids)


def swapped(scene: Scene) -> str:
    """The sentence with two like words exchanged, such that it splits into the same tokens."""
    tokenizer, ids = scene.checkpoint.source, scene.run.trace.source_ids.tolist()
    letters = "".join(_letter(tokenizer.piece(token)) for token in ids)
    words = [slice(*match.span()) for match in islice(WORD.finditer(letters), MOST_WORDS)]
    vectors = scene.run.trace.encoder.embedding.looked_up

    def likeness(pair: tuple[slice, slice]) -> float:
        """Rarer pieces have higher ids, so the rank favours content words over `the` and `of`."""
        alike = cosine_similarity(vectors[pair[0]].mean(0), vectors[pair[1]].mean(0), dim=0)
        return float(1 + alike) * min(max(ids[word]) for word in pair)

    for a, b in sorted(combinations(words, 2), key=likeness, reverse=True):
        changed = ids[: a.start] + ids[b] + ids[a.stop : b.start] + ids[a] + ids[b.stop :]
        if changed != ids and tokenizer.encode(text := tokenizer.decode(changed)) == changed:
            return text
    return scene.run.source_text


def _letter(piece: str) -> str:
    """P is a particle, K kanji, T katakana, W a spaced word's start, and a other letters."""
    if piece in PARTICLES:
        return "P"
    if not piece.removeprefix("▁").isalpha():
        return "."
    script = unicodedata.name(piece[-1], "").partition(" ")[0]
    japanese = {"CJK": "K", "IDEOGRAPHIC": "K", "KATAKANA": "T", "KATAKANA-HIRAGANA": "T", "HIRAGANA": "."}
    return japanese.get(script, "W" if piece.startswith("▁") else "a")


def similar_words(run: Run, tokenizer: Tokenizer, token_id: int, decoder: bool) -> list[int]:
    """Up to four other words of the same script, nearest first."""
    model, piece = run.model, tokenizer.piece(token_id)
    near = [
        other
        for other, _ in nearest((model.decoder if decoder else model.encoder).embedding.table, token_id, 60)
    ]

    def kind(text: str) -> tuple[bool, ...]:
        word = text.removeprefix("▁")
        return word != text, word.isalpha(), word.isascii(), word >= "一", word.islower()

    stem = piece.removeprefix("▁")[:3]
    words = [
        other
        for other in near
        if kind(tokenizer.piece(other)) == kind(piece) and stem not in tokenizer.piece(other)
    ]
    return (words or [other for other in near if other not in tokenizer.special_ids])[:4]
