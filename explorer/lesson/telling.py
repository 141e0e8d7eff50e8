"""Where the lesson looks when a link leaves the choice to it."""

from explorer.running.runs import Run

DETAILED_STEP = 3  # late enough for the decoder to have a past
SPACE = "▁"


def detailed_step(run: Run) -> int:
    """Counted from 0. It writes the end token only if nothing else was written."""
    return max(0, min(DETAILED_STEP, run.steps - 1) - 1)


def telling_tokens(run: Run) -> list[int]:
    """Source positions, the likeliest content words first: rarer pieces have higher ids."""
    ids = run.trace.source_ids.tolist()
    pieces = [*map(run.checkpoint.source.piece, ids), ""]
    kanji_or_katakana = [piece.isalpha() and piece >= "ァ" for piece in pieces]

    def weight(n: int) -> tuple[bool, bool, int]:
        label = run.source_tokens[n]
        word = label.isalpha() and (len(label) > 2 or label >= "ァ")
        if label.isascii():
            whole = pieces[n].startswith(SPACE) and not pieces[n + 1].isalpha()
        else:
            whole = not (kanji_or_katakana[n - 1] or kanji_or_katakana[n + 1])
        return word, word and whole, ids[n]

    return sorted(range(len(ids)), key=weight, reverse=True)
