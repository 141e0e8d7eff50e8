"""Where the lesson looks when a link leaves the choice to it: at a row of attention that tells something.

Many rows rest on the end token or a full stop. So every row is measured, and the example is the one
that puts most weight on another word.
"""

from collections.abc import Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from jaxtyping import Float

from explorer.analysis.measures import attentions
from explorer.arrays import Array
from explorer.inference.any_shape import AnyRun
from explorer.inference.runs import Run
from explorer.lesson.scene.origins import FIELDS, origins
from explorer.model.description import Side
from explorer.model.interventions import AttentionKind
from explorer.model.trace import ids_in
from explorer.tokenization import Tokenizer

DETAILED_STEP = 3  # late enough for the decoder to have a past
SPACE = "▁"
WHOLE_WORD, PIECE_OF_WORD, SMALL_WORD = 1.0, 0.5, 0.2  # how much each is worth as an example
OTHER_LAYERS = 0.25  # the tour prefers the encoder's first layer, and the decoder's last
FIRST_STEPS = (0.2, 0.6)  # their masks and inputs have little to show

PerRow = Float[Array, "layer head query"]


class Row(NamedTuple):
    """Counted from 0. `query` is a position in that stack."""

    layer: int
    head: int
    query: int
    tells: bool  # False if no row of this run rests on another word


_chosen: WeakKeyDictionary[AnyRun, dict[Side, Row]] = WeakKeyDictionary()


def example_row(run: AnyRun, side: Side) -> Row:
    if run not in _chosen:
        _chosen[run] = (
            {"encoder": _in_encoder(run), "decoder": _in_decoder(run)}
            if isinstance(run, Run)
            else {side: _at_first_choice(run)}
        )
    return _chosen[run][side]


def detailed_step(run: AnyRun) -> int:
    """Counted from 0. It writes the end token only if nothing else was written."""
    return max(0, min(DETAILED_STEP, run.steps - 1) - 1)


def source_worth(run: AnyRun) -> list[float]:
    """The words of a prompt, such as "question:", are not the student's, and are worth nothing."""
    worth = worth_of(run.checkpoint.source, ids_in(run.trace, run.first_side).tolist())
    return [one * (origin != "prompt") for one, origin in zip(worth, origins(run), strict=True)]


def _in_encoder(run: Run) -> Row:
    worth, ids = np.array(source_worth(run)), run.trace.source_ids
    weight, key = _strongest(run, "encoder")
    query = np.arange(len(ids))
    is_fragment = worth == PIECE_OF_WORD
    same_word = (abs(key - query) == 1) & is_fragment[key] & is_fragment
    merit = weight * worth * worth[key] * (ids[key] != ids) * np.where(same_word, 0.1, 1)
    merit[1:] *= OTHER_LAYERS
    # With a question, the thing to see is a word of it that looks into the passage.
    asks, tells = (np.array([one == field for one in origins(run)]) for field in FIELDS)
    meeting = weight * worth * worth[key] * asks * tells[key]
    meeting[1:] *= OTHER_LAYERS
    return _best(meeting) or _best(merit) or Row(0, 0, int(worth.argmax()), tells=False)


def _in_decoder(run: Run) -> Row:
    written = np.array(worth_of(run.checkpoint.target, run.output_ids))
    written[: len(FIRST_STEPS)] *= np.array(FIRST_STEPS)[: run.steps]
    weight, key = _strongest(run, "cross")
    # The next screen averages the heads, so it should point at the same word.
    averaged = np.stack([layer.weights.mean(0) for layer in attentions(run.trace, "cross")])
    agreement = np.take_along_axis(averaged, key.swapaxes(1, 2), -1).swapaxes(1, 2)
    merit = weight * agreement * written * np.array(source_worth(run))[key]
    merit[:-1] *= OTHER_LAYERS
    return _best(merit) or Row(0, 0, detailed_step(run), tells=False)


def _at_first_choice(run: AnyRun) -> Row:
    """With one stack the row is given, so only the layer and the head are chosen."""
    row, ids = run.rows[0], ids_in(run.trace, run.first_side)
    weight, key = (one[..., row, None] for one in _strongest(run, run.first_side))
    merit = weight * np.array(source_worth(run))[key] * (ids[key] != ids[row])
    merit[1:] *= OTHER_LAYERS
    return (_best(merit) or Row(0, 0, 0, tells=False))._replace(query=row)


def _strongest(run: AnyRun, kind: AttentionKind) -> tuple[PerRow, Array]:
    """Each row's largest weight, and the key that has it."""
    layers = attentions(run.trace, kind)
    return np.stack([one.weights.max(-1) for one in layers]), np.stack(
        [one.weights.argmax(-1) for one in layers]
    )


def _best(merit: PerRow) -> Row | None:
    layer, head, query = map(int, np.unravel_index(int(merit.argmax()), merit.shape))
    return Row(layer, head, query, tells=True) if merit.max() > 0 else None


def worth_of(tokenizer: Tokenizer, ids: Sequence[int]) -> list[float]:
    """Punctuation, raw bytes and the end token are worth nothing."""
    pieces = [*map(tokenizer.piece, ids), ""]
    kanji_or_katakana = [piece.isalpha() and piece >= "ァ" for piece in pieces]

    def worth(n: int) -> float:
        word = pieces[n].removeprefix(SPACE)
        if ids[n] in tokenizer.special_ids or tokenizer.is_rare(ids[n]) or not any(map(str.isalnum, word)):
            return 0.0
        if kanji_or_katakana[n]:
            return PIECE_OF_WORD if kanji_or_katakana[n - 1] or kanji_or_katakana[n + 1] else WHOLE_WORD
        if not word.isascii() or len(word) <= 2 or word.lower() in ("the", "and", "are", "was", "for"):
            return SMALL_WORD
        return WHOLE_WORD if word != pieces[n] and not pieces[n + 1].isalpha() else PIECE_OF_WORD

    return list(map(worth, range(len(ids))))
