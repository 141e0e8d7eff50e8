"""Where the lesson looks when a link leaves the choice to it: at a row of attention that shows something.

Many rows are spread thin, or rest on the end token or a neighbour. So every row is measured. The best example
is a *clear link*: a whole word that puts half of its weight or more on another, which is not next to it.
At least one of the two is more than a particle, an article or the like.
"""

from collections.abc import Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from jaxtyping import Float

from explorer.analysis.habits import layer_habits, measurements_for
from explorer.analysis.measures import attentions
from explorer.arrays import Array
from explorer.inference.any_shape import AnyRun
from explorer.inference.runs import Run
from explorer.lesson.scene.origins import FIELDS, origins
from explorer.model.description import Side
from explorer.model.interventions import AttentionKind
from explorer.model.trace import ids_in
from explorer.tokenization import Tokenizer
from explorer.tokenization.words import WordKind, word_kinds, word_spans

DETAILED_STEP = 3  # late enough for the decoder to have a past
CLEAR, NEARLY_CLEAR = 0.5, 0.45  # weights
SMALL_WORD = 0.2
WORTH: dict[WordKind, float] = {  # of each kind of token, as an example
    "content": 1.0, "stem": 0.8, "pronoun": 0.8, "kana": 0.4,
    "piece": 0.3, "function": SMALL_WORD, "mark": 0.0,
}  # fmt: skip
OTHER_LAYERS = 0.25  # cross-attention is shown in the last layer, whose reading decides the output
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
    """Return a step, from 0, that has a past. It writes the end token only if nothing else was written."""
    return max(0, min(DETAILED_STEP, run.steps - 1) - 1)


def worth_of(tokenizer: Tokenizer, ids: Sequence[int]) -> list[float]:
    """Return how good an example each token is, from 0 for punctuation to 1 for a whole content word."""
    return [WORTH[kind] for kind in word_kinds(tokenizer, ids)]


def source_worth(run: AnyRun) -> list[float]:
    """Return the first stack's `worth_of`. A prompt's own words, such as "question:", are worth nothing."""
    worth = worth_of(run.checkpoint.source, ids_in(run.trace, run.first_side).tolist())
    return [one * (origin != "prompt") for one, origin in zip(worth, origins(run), strict=True)]


def _in_encoder(run: Run) -> Row:
    worth, ids = np.array(source_worth(run)), run.trace.source_ids
    weight, key = _strongest(run, "encoder")
    merit = _link_merit(run, weight, key, np.arange(len(ids))) * worth
    is_whole, has_meaning = (worth > 0) & (worth != WORTH["piece"]), worth > WORTH["piece"]
    is_sharp = is_whole & (weight >= CLEAR)
    is_far = is_whole[key] & (abs(key - np.arange(len(ids))) > 1)
    asks, tells = (np.array([one == field for one in origins(run)]) for field in FIELDS)
    meets, differs = asks & tells[key], ids[key] != ids
    wishes = (  # the first that any row meets decides
        meets & is_sharp,  # a word of the question looks into the passage
        meets,
        differs & is_far & is_sharp & (has_meaning | has_meaning[key]),  # a clear link
        differs & is_far & (weight >= NEARLY_CLEAR) & has_meaning & has_meaning[key],
        differs & is_far & is_sharp,
        differs & is_sharp,
        differs,
    )
    best = (_best(merit * wish) for wish in wishes)
    return next(filter(None, best), Row(0, 0, int(worth.argmax()), tells=False))


def _in_decoder(run: Run) -> Row:
    written = np.array(worth_of(run.checkpoint.target, run.output_ids))
    written[: len(FIRST_STEPS)] *= np.array(FIRST_STEPS)[: run.steps]
    weight, key = _strongest(run, "cross")
    # Reading averages the heads, so it should point at the same word.
    averaged = np.stack([layer.weights.mean(0) for layer in attentions(run.trace, "cross")])
    agreement = np.take_along_axis(averaged, key.swapaxes(1, 2), -1).swapaxes(1, 2)
    merit = weight * agreement * written * np.array(source_worth(run))[key]
    merit *= merit.mean(-1, keepdims=True) ** 0.5  # the head's other rows are shown too
    merit[:-1] *= OTHER_LAYERS
    return _best(merit) or Row(0, 0, detailed_step(run), tells=False)


def _at_first_choice(run: AnyRun) -> Row:
    """With one stack the row is given, so only the layer and the head are chosen."""
    row, ids = run.rows[0], ids_in(run.trace, run.first_side)
    weight, key = (one[..., row, None] for one in _strongest(run, run.first_side))
    merit = _link_merit(run, weight, key, np.array([row])) * (ids[key] != ids[row])
    is_clear = (weight >= CLEAR) & (abs(key - row) > 1)
    return (_best(merit * is_clear) or _best(merit) or Row(0, 0, 0, tells=False))._replace(query=row)


def _link_merit(run: AnyRun, weight: PerRow, key: Array, query: Array) -> PerRow:
    """Return how well each row's strongest link shows self-attention, leaving out its query's own worth."""
    side = run.first_side
    word = np.array(
        [span.start for span in word_spans(run.checkpoint.source, ids_in(run.trace, side).tolist())]
    )
    # Some heads simply look two tokens back, so a longer link says more.
    reach = np.select([word[key] == word[query], abs(key - query) <= 2], [0.1, 0.7], 1.0)
    # The screen shows a layer's heads side by side, and they should differ.
    measured = measurements_for(run, side)
    habits = [
        {habit.name for habit in layer_habits(run, side, layer, measured)} for layer in range(len(weight))
    ]
    variety = 1 + np.array(list(map(len, habits))) / max(map(len, habits))
    return weight * np.array(source_worth(run))[key] * reach * variety[:, None, None]


def _strongest(run: AnyRun, kind: AttentionKind) -> tuple[PerRow, Array]:
    """Return each row's largest weight, and the key that has it."""
    layers = attentions(run.trace, kind)
    return np.stack([one.weights.max(-1) for one in layers]), np.stack(
        [one.weights.argmax(-1) for one in layers]
    )


def _best(merit: PerRow) -> Row | None:
    layer, head, query = map(int, np.unravel_index(int(merit.argmax()), merit.shape))
    return Row(layer, head, query, tells=True) if merit.max() > 0 else None
