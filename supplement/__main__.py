"""`python -m supplement TRAIN OUT HELD_OUT...` writes TRAIN and the extra pairs to OUT."""

import argparse
import random
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

import jaconv

from explorer.training.data.corpus import Pair, read_pairs
from supplement import casual, dictionary, numbers, phrases, sentences
from supplement.latin import Inventor, on_both_sides
from supplement.lexicon import Frame, frames, in_frames, kinds, table

NOUNS_IN_WORDS = 300  # words.tsv begins with nouns


class Supplement:
    def __init__(self, corpus: list[Pair], seed: int = 0) -> None:
        self.corpus, self.rng = corpus, random.Random(seed)
        self.inventor = Inventor(corpus, self.rng)
        self.nouns = [(japanese, english) for japanese, english in table("words")[:NOUNS_IN_WORDS]]
        self.about_people = frames(corpus, kinds()["man"].usual + kinds()["woman"].usual)
        self.about_places = frames(corpus, kinds()["place"].usual)
        self.about_things = frames(corpus, self.nouns)

    def both_ways(self) -> list[Pair]:
        corpus, rng = self.corpus, self.rng
        return [
            *phrases.single_words(),
            *phrases.greetings(rng),
            *phrases.with_listed_words(corpus, rng),
            *numbers.with_other_numbers(corpus, rng),
            *numbers.with_any_digits(corpus, rng),
            *numbers.dates(rng),
            *self._copied(self.inventor.name, 16000),
            *sentences.written("both_ways", self._fillers(self.inventor.name), 150, rng),
        ]

    def one_way(self) -> list[Pair]:
        """Return pairs whose sources the model should read, but not write."""
        rng = self.rng
        spoken = rng.sample(self.corpus, min(len(self.corpus), 36000))
        spoken = [pair for pair in spoken if len(pair[0]) < 22]
        written = [*sentences.written("both_ways", self._fillers(self.inventor.any_name), 50, rng)]
        japanese = [(casual.casually(ja, casual.JAPANESE, rng), en) for ja, en in spoken[::2] + written]
        english = [(casual.casually(en, casual.ENGLISH, rng), ja) for ja, en in spoken[1::8]]
        from_english = [
            *sentences.written("from_english", self._fillers(self.inventor.name), 70, rng),
            *self._copied(self.inventor.name, 72000),  # harder this way: the name hides among English words
        ]
        return [
            *japanese,
            *english,
            *sentences.written("from_japanese", self._fillers(self.inventor.any_name), 70, rng),
            *self._copied(self.inventor.any_name, 24000),
            *((en, ja) for ja, en in from_english),
        ]

    def from_dictionaries(self) -> list[Pair]:
        """Return one-way pairs: their reverse would teach rare synonyms, and katakana for copied words."""
        rng, nouns = self.rng, dictionary.rare_nouns(self.corpus)
        in_kana = rng.sample(dictionary.kana_names(), 3000)
        in_hiragana = [
            (jaconv.kata2hira(kana) + rng.choice(["さん", "くん", "ちゃん"]), latin)
            for kana, latin in rng.sample(in_kana, 800) + kinds()["woman"].words + kinds()["man"].words
            if re.fullmatch("[ァ-ン]{2,4}", kana)
        ]
        surnames = dictionary.surnames_from(set("".join(name for name, _ in kinds()["surname"].words)))
        named = [phrases.addressed(name, "surname", rng) for name in in_kana + surnames] + in_hiragana
        unknown = dictionary.english_words_outside(self.inventor.real)
        return [
            *((en, ja) for ja, en in self._copied(partial(rng.choice, unknown), 20000)),
            *self._copied(partial(rng.choice, unknown), 6000),
            *nouns,
            *in_frames(nouns, self.about_things, 4, rng),
            *in_frames(named, self.about_people, 1, rng),
        ]

    def _copied(self, invent: Callable[[], str], count: int) -> list[Pair]:
        bare = [Frame(ja, re.sub(r"\b([Tt]he|[Aa]n?) \{\}", "{}", en)) for ja, en in self.about_things]
        pairs = []
        for choices, share in ((self.about_people, 0.25), (self.about_places, 0.1), (bare, 0.65)):
            names = [invent() for _ in range(int(share * count))]
            pairs += in_frames(map(on_both_sides, names), choices, 1, self.rng)
        return pairs

    def _fillers(self, invent: Callable[[], str]) -> sentences.Fillers:
        return {name: partial(self.rng.choice, kind.words) for name, kind in kinds().items()} | {
            "noun": partial(self.rng.choice, self.nouns),
            "latin": lambda: on_both_sides(invent()),
            "number": lambda: on_both_sides(numbers.any_number(self.rng)),
        }


def without(held_out: list[Pair], pairs: list[Pair]) -> list[Pair]:
    """Return the pairs in which neither side is a held-out sentence, whatever its punctuation."""

    def gist(sentence: str) -> str:
        return re.sub(r"\W", "", sentence).casefold()

    forbidden = {gist(sentence) for pair in held_out for sentence in pair}
    return [pair for pair in pairs if forbidden.isdisjoint(map(gist, pair))]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m supplement", description=__doc__)
    parser.add_argument("train", type=Path, help="Japanese, a tab and English on each line")
    parser.add_argument("out", type=Path)
    parser.add_argument("held_out", type=Path, nargs="*")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--dictionaries", action="store_true", help="add words from the jamdict-data package")
    options = parser.parse_args()

    corpus = read_pairs(options.train)
    held_out = [pair for path in options.held_out for pair in read_pairs(path)]
    supplement = Supplement(corpus, options.seed)
    both_ways = without(held_out, supplement.both_ways())
    one_way = supplement.one_way() + (supplement.from_dictionaries() if options.dictionaries else [])
    one_way = without(held_out, one_way)
    options.out.write_text("".join(f"{a}\t{b}\n" for a, b in corpus + both_ways + one_way), "utf-8")
    print(
        f"{len(corpus)} pairs, and {len(both_ways) + len(one_way)} more. Train with --one-way {len(one_way)}"
    )


if __name__ == "__main__":
    main()
