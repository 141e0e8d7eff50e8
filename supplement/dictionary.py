"""Nouns from JMdict and names from JMnedict (EDRDG, CC BY-SA), which the `jamdict-data` package holds."""

import re
import sqlite3
from collections import Counter
from contextlib import closing

import jaconv

from explorer.training.data.corpus import Pair
from explorer.training.data.japanese import words

WELL_KNOWN = 12  # a word that the corpus uses this often needs no help
UNFIT = re.compile(
    r"sex|rape|porn|prostit|suicid|genital|penis|breast|nipple|naked|nud|erot|condom|brothel|slave|idiot"
    r"|negro|gay|lesbian|homo|virgin|testic|sperm|semen|anus|adulter|mistress|molest|pervert|bastard|bitch"
)
INFLECTION = re.compile("(e?s|e?d|ing|e|y|ie[sd])$")
FOREIGN = "'company', 'product', 'organization', 'person', 'place', 'unclass'"
# Each common noun's first spelling, with the first gloss of its first sense, unless that has a usage note.
NOUNS = """
SELECT coalesce((SELECT text FROM Kanji WHERE idseq = Sense.idseq), (SELECT text FROM Kana WHERE idseq = Sense.idseq)),
       (SELECT text FROM SenseGloss WHERE sid = Sense.ID)
FROM Sense
WHERE ID IN (SELECT min(ID) FROM Sense GROUP BY idseq)
  AND (SELECT text FROM pos WHERE sid = Sense.ID) LIKE 'noun (common)%'
  AND ID NOT IN (SELECT sid FROM misc WHERE text != 'abbreviation')
  AND idseq IN (SELECT idseq FROM Kana JOIN KNP ON kid = Kana.ID WHERE KNP.text IN ('ichi1', 'gai1', 'spec1'))
"""  # noqa: E501
NAMES = """
SELECT (SELECT text FROM NEKanji WHERE idseq = NEKana.idseq), NEKana.text, NETransGloss.text
FROM NEKana JOIN NETranslation USING (idseq)
JOIN NETransType ON NETransType.tid = NETranslation.ID JOIN NETransGloss ON NETransGloss.tid = NETranslation.ID
WHERE NETransType.text IN ({})
"""  # noqa: E501


def rare_nouns(corpus: list[Pair]) -> list[Pair]:
    """Return the nouns that the corpus uses, but seldom. A small model cannot hold them all."""
    seen = Counter(word.written for japanese, _ in corpus for word in words(japanese))
    glossed = [(noun, re.sub(r" ?\(.*?\) ?", "", gloss)) for noun, gloss in _rows(NOUNS)]
    spellings = Counter(noun for noun, _ in glossed)
    return [
        (noun, gloss)
        for noun, gloss in glossed
        if len(noun) > 1 and spellings[noun] == 1 and 0 < seen[noun] < WELL_KNOWN
        if re.fullmatch("[A-Za-z-]+( [a-z]+)?", gloss) and not UNFIT.search(gloss)
    ]


def kana_names() -> list[Pair]:
    """Return Japanese given names in either kana, and foreign names in katakana."""
    names = {}
    for kanji, kana, latin in _rows(NAMES.format("'fem', 'masc', 'given', 'surname'")):
        if re.fullmatch("[A-Z][a-z]+", latin) and 2 <= len(kana) <= (4 if kanji else 7):
            names[jaconv.hira2kata(kana)] = _short_vowels(latin) if kanji else latin
    return sorted(names.items())


def english_words_outside(known: set[str]) -> list[str]:
    """Return real words and foreign names that are not `known`. They look unlike invented ones."""
    glosses = " ".join(gloss for (gloss,) in _rows("SELECT text FROM SenseGloss"))
    foreign = [latin for kanji, _, latin in _rows(NAMES.format(FOREIGN)) if not kanji]
    found = set(re.findall(r"\b[a-z]{4,12}\b", " ".join([glosses, *foreign]).lower())) - known
    stems = {re.sub(INFLECTION, "", word) for word in known}  # another form of a known word is no name
    return sorted(
        word.capitalize()
        for word in found
        if re.sub(INFLECTION, "", word) not in stems and not UNFIT.search(word)
    )


def surnames_from(kanji: set[str]) -> list[Pair]:
    """Return the surnames spelled with two of these kanji, in the reading that the segmenter also gives."""
    return sorted(
        (written, _short_vowels(latin))
        for written, kana, latin in _rows(NAMES.format("'surname'"))
        if written and len(written) == 2 and set(written) <= kanji and latin.isalpha()
        if words(written + "さん")[0] == (written, kana)
    )


def _short_vowels(romaji: str) -> str:
    return re.sub("(?i)(o)[ou]|(u)u", r"\1\2", romaji)


def _rows(query: str) -> list[tuple[str, ...]]:
    from jamdict_data import JAMDICT_DB_PATH  # 300 MB, and nothing else needs it

    with closing(sqlite3.connect(JAMDICT_DB_PATH)) as database:
        return database.execute(query).fetchall()
