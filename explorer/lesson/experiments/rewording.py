"""Small edits to a sentence, for experiments that need a second one."""

from itertools import combinations

from explorer.analysis.measures import nearest, similarity
from explorer.checkpoints.tokenizer import Tokenizer
from explorer.lesson.scene import Scene
from explorer.runs import Run


def swapped(scene: Scene) -> str:
    """The sentence with two like words exchanged, such that it splits into the same tokens."""
    tokenizer, ids = scene.checkpoint.source, scene.run.trace.source_ids.tolist()
    alike = similarity(scene.run.trace.encoder.embedding.looked_up)
    likeliest = sorted(
        combinations(scene.telling_tokens[: max(2, min(6, len(ids) // 2))], 2), key=lambda pair: -alike[pair]
    )
    for i, j in [*likeliest, *combinations(scene.telling_tokens[:6], 2)]:
        changed = ids.copy()
        changed[i], changed[j] = ids[j], ids[i]
        if changed != ids and tokenizer.encode(text := tokenizer.decode(changed)) == changed:
            return text
    return scene.run.source_text


def similar_words(run: Run, tokenizer: Tokenizer, token_id: int, decoder: bool) -> list[int]:
    """Up to four other words of the same script, nearest first."""
    model, piece = run.checkpoint.model, tokenizer.piece(token_id)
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
