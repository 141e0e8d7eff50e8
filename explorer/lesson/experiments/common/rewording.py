"""A second sentence for an experiment: a few small edits are tried, to find one that matters to the model."""

import re
from collections.abc import Callable, Iterator
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np

from explorer.analysis.measures import cosines
from explorer.arrays import Logits, Matrix, PerToken, softmax
from explorer.inference.any_shape import AnyRun
from explorer.inference.runs import Run
from explorer.lesson.experiments.common.replacements import group_of, replacements_for
from explorer.lesson.experiments.common.runs import prompt, typed
from explorer.lesson.experiments.common.words import Word, carries_meaning, script, words_of
from explorer.lesson.scene.scene import Scene
from explorer.tasks.filling import TYPED_BLANK

MOST_WORDS = 8
REPLACEMENTS_OF_A_WORD = 3
MOST_TRIES = 16
MOST_WORK = 4e10  # tries × tokens × parameters; about a second
# The loss of probability that ends a search. Later swaps make less sense, so any clear effect will do.
ENOUGH_FOR_A_SWAP = 0.1
ENOUGH_FOR_A_REPLACEMENT = 0.5
INSIDE_A_WORD = re.compile(r"[A-Za-z0-9'][A-Za-z0-9]")


class Rewording(NamedTuple):
    text: str
    tried: int  # how many edits were run; 0 if the student typed it, or there was none to try


def swapped(scene: Scene) -> Rewording:
    """Return the sentence with two words changing places, so that the model reads the same tokens."""
    return _search(scene, _swaps, ENOUGH_FOR_A_SWAP)


def swap_that_changes_tokens(scene: Scene) -> str | None:
    """Return the most natural swap of two meaningful words, if the model would read other tokens after it."""
    sentence = typed(scene).text
    text, pair = next(_every_swap(scene), (sentence, ()))
    is_meaningful = all(carries_meaning(word, sentence) for word in pair)
    is_usable = is_meaningful and len(_ids(scene, text)) <= scene.checkpoint.generation.input_limit
    return text if is_usable and not have_same_tokens(scene, text, sentence) else None


def have_same_tokens(scene: Scene, first: str, second: str) -> bool:
    return sorted(_ids(scene, first)) == sorted(_ids(scene, second))


def replaced(scene: Scene) -> Rewording:
    """Return the sentence with one word replaced by a similar, common one."""
    return _search(scene, _replacements, ENOUGH_FOR_A_REPLACEMENT)


def replaced_later(scene: Scene) -> Rewording:
    """Return the sentence with one word after its first blank replaced by a similar, common one."""
    return _search(scene, _later_replacements, ENOUGH_FOR_A_REPLACEMENT)


def overturned(run: AnyRun, after: Logits) -> PerToken:
    """Return the probability that each output token lost, where another token now wins; else 0."""
    ids = run.output_ids
    lost = (softmax(run.step_logits) - softmax(after))[range(len(ids)), ids]
    return np.nan_to_num(np.where(after.argmax(-1) == np.array(ids), 0, lost))


def words_overturned(run: AnyRun, after: Logits) -> PerToken:
    """Return the probability that each output word lost to another word that now wins; else 0."""
    tokenizer, winners = run.checkpoint.target, after.argmax(-1).tolist()
    gained = np.nan_to_num((softmax(after) - softmax(run.step_logits))[range(run.steps), winners])
    pieces = ["", *map(tokenizer.piece, run.output_ids)]
    are_words = [
        all(_begins_word(pieces[step], one) for one in (pieces[step + 1], tokenizer.piece(winner)))
        and not {run.output_ids[step], winner} & tokenizer.special_ids
        for step, winner in enumerate(winners)
    ]
    return np.minimum(overturned(run, after), gained) * np.array(are_words)


def _begins_word(previous: str, piece: str) -> bool:
    """Return False for punctuation, and for the rest of a word, as "phan" is after "ele"."""
    return any(map(str.isalnum, piece)) and not INSIDE_A_WORD.fullmatch(previous[-1:] + piece[:1])


def _search(scene: Scene, edits: Callable[[Scene], Iterator[str]], enough: float) -> Rewording:
    if text := scene.view.experiment.other.strip():
        return Rewording(text, 0)
    run = scene.run
    tries = max(2, min(MOST_TRIES, int(MOST_WORK / run.cost)))

    def best() -> Rewording:
        effects = {}
        for text in islice(edits(scene), tries):
            effects[text] = _effect(scene, text)
            if effects[text] >= enough:
                break
        return Rewording(max(effects, key=effects.__getitem__, default=typed(scene).text), len(effects))

    key = edits, run.request, typed(scene)
    return scene.engine.compute(key, best, run.cost)


def _effect(scene: Scene, text: str) -> float:
    """Return how much this sentence would change the output, judged by one pass over the old output."""
    run = scene.run
    edited = run.replayed(run.changes, _ids(scene, text))
    effect = float(overturned(run, edited).max())
    if isinstance(run, Run):  # any change at all counts for a little
        return max(float(words_overturned(run, edited).max()), ENOUGH_FOR_A_SWAP * effect)
    # Where many tokens would do, even the leader has little to lose, so the whole distribution counts.
    return (effect > 0) * ENOUGH_FOR_A_SWAP + float(
        abs(softmax(run.step_logits[0]) - softmax(edited[0])).sum()
    ) / 2


def _swaps(scene: Scene) -> Iterator[str]:
    ids = scene.run.source_ids
    for text, _ in _every_swap(scene):
        new_ids = _ids(scene, text)
        if new_ids != ids and sorted(new_ids) == sorted(ids):  # a word may split otherwise in its new place
            yield text


def _every_swap(scene: Scene) -> Iterator[tuple[str, tuple[Word, Word]]]:
    """Yield each new sentence and the two words that moved, the most promising first."""
    sentence = typed(scene).text
    words, vectors = _key_words(scene), _table(scene)
    if scene.run.first_side == "decoder":  # the last token is the one that predicts, so it must stay
        words = [word for word in words if word.end < len(sentence.rstrip())]

    def promise(pair: tuple[Word, Word]) -> tuple[int, float]:
        """Return how well two words would swap. Nouns that are alike, such as `dog` and `cat`, do best."""
        first, second = (vectors[list(word.ids)].mean(0) for word in pair)
        likeness = float(cosines(first, second))
        return sum(carries_meaning(word, sentence) for word in pair), likeness

    in_order = sorted(words, key=lambda word: word.start)
    for a, b in sorted(combinations(in_order, 2), key=promise, reverse=True):
        text = sentence[: a.start] + b.text + sentence[a.end : b.start] + a.text + sentence[b.end :]
        if text.casefold() != sentence.casefold():
            yield text, (a, b)


def _later_replacements(scene: Scene) -> Iterator[str]:
    blank = TYPED_BLANK.search(typed(scene).text)
    return _replacements(scene, blank.end() if blank else 0)


def _replacements(scene: Scene, start: int = 0) -> Iterator[str]:
    sentence, tokenizer, table = typed(scene).text, scene.checkpoint.source, _table(scene)
    for word in _key_words(scene, start):
        for new in replacements_for(word, sentence, tokenizer, table)[:REPLACEMENTS_OF_A_WORD]:
            text = sentence[: word.start] + new + sentence[word.end :]
            if len(_ids(scene, text)) <= scene.checkpoint.generation.input_limit:
                yield text


def _key_words(scene: Scene, start: int = 0) -> list[Word]:
    """Return the words, likeliest to matter first: those the output repeats, listed ones, rare ones."""
    sentence, output = typed(scene).text, scene.run.text.casefold()

    def weight(word: Word) -> tuple[int, ...]:
        is_repeated = word.text.casefold() in output
        is_grammar = start > 0 and script(word.text[0]) == "hiragana"  # after a blank, a verb tells most
        meaning = carries_meaning(word, sentence) - is_grammar
        return meaning, is_repeated, bool(group_of(word)), len(word.ids) == 1, max(word.ids)

    blanks = {n for blank in TYPED_BLANK.finditer(sentence) for n in range(*blank.span())}
    words = words_of(scene.checkpoint.source, sentence)
    usable = (word for word in words if word.start >= start and word.start not in blanks)
    return sorted(usable, key=weight, reverse=True)[:MOST_WORDS]


def _table(scene: Scene) -> Matrix:
    return scene.parameters.embeddings(scene.run.first_side)


def _ids(scene: Scene, text: str) -> list[int]:
    return scene.checkpoint.source.encode(prompt(scene, text))
