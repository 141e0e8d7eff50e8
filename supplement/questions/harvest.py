"""Frames and words found in a corpus's own sentences."""

import random
import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from supplement.latin import Inventor
from supplement.questions.fillers import KINDS, Filler, Lexicon, counted, listed, plain_filler
from supplement.questions.frames import SLOT, Frame
from supplement.questions.predicates import read_predicate, tagger

STATEMENT = re.compile(r"[\w、ー・]{6,36}。?")
LISTED = ("kin", "pronoun", "role", "spot", "today", "period", "season", "food", "animal", "goods", "subject")
KIND_OF_WORD = {word: kind for kind in reversed(LISTED) for word in listed(kind, "words")}
KIND_OF_COUNTER = {counter: kind for kind in reversed(KINDS) for counter in listed(kind, "counters")}
KIND_OF_ENDING = {
    "kin": (
        "さん",
        "君",
        "ちゃん",
        "氏",
        "人",
        "者",
        "員",
        "たち",
        "達",
        "あなた",
        "男",
        "女",
        "子",
        "供",
        "師",
    ),
    "spot": (
        "館",
        "場",
        "室",
        "店",
        "屋",
        "所",
        "園",
        "校",
        "国",
        "市",
        "駅",
        "の上",
        "の中",
        "の下",
        "の前",
    ),
    "period": ("曜日", "曜", "時代", "世紀", "休み"),
}
# Nouns that only serve the grammar, and words that already ask.
EMPTY = re.compile(
    "(こと|事|もの|物|ため|為|よう|ところ|つもり|はず|わけ|まま|気|方|ほう|うち|とき|一緒|本当|自分|[こそあ][れこ])$|[何誰]|どこ|いつ"
)
PARTICLES = ("は", "が", "を", "に", "で", "へ", "と", "から", "まで", "には", "では", "より", "")
NOUNS = ("名詞", "代名詞", "接尾辞")


class Word(NamedTuple):
    text: str
    part: str  # of speech
    detail: str


def harvest(pairs: list[tuple[str, str]], rng: random.Random) -> tuple[list[Frame], Lexicon]:
    frames, lexicon = [], Lexicon(rng, [], [], [], Inventor(pairs, rng).any_name, [])
    for japanese, _ in pairs:
        sentence = unicodedata.normalize("NFKC", japanese)
        if not STATEMENT.fullmatch(sentence):
            continue
        words = _words(sentence.removesuffix("。"))
        for word in words:
            if "人名" in word.detail:
                lexicon.names.append(word.text)
            elif "地名" in word.detail:
                lexicon.places.append(word.text)
            elif word.detail.startswith("普通名詞") and not EMPTY.search(word.text):
                lexicon.nouns.append(word.text)
        if frame := _frame(words):
            frames.append(frame)
            *phrases, ending = frame.wordings[0].split()
            start = "".join(phrases[phrases[0].endswith("は") :]).format_map(
                {slot: filler.text for slot, filler in frame.found.items()}
            )
            if 4 < len(start + ending) < 16 and "、" not in start and (predicate := read_predicate(ending)):
                lexicon.causes.append((start, predicate))
    for pool in (lexicon.nouns, lexicon.names, lexicon.places):
        pool[:] = dict.fromkeys(pool)  # a rare word is then as likely as a common one
    return [frame for frame in frames if len(frame.found) > 1], lexicon


def _words(sentence: str) -> list[Word]:
    tagged = ((word.surface, word.feature) for word in tagger()(sentence))
    return [Word(text, tags.pos1, f"{tags.pos2} {tags.pos3}") for text, tags in tagged]


def _frame(words: list[Word]) -> Frame | None:
    *chunks, last = _chunks(words)
    ending = _text(last)
    predicate = read_predicate(ending)
    if predicate is None:
        return None
    if predicate.conjugation == "copula":
        complement = [word for n, word in enumerate(last) if len(_text(last[: n + 1])) <= len(predicate.base)]
        if _filler(complement) and "形状詞" not in complement[-1].detail:
            chunks, ending = [*chunks, complement], "だった" if predicate.past else "だ"

    phrases: list[str] = []
    found: dict[str, Filler] = {}
    for chunk in chunks:
        end = max((n + 1 for n, word in enumerate(chunk) if word.part not in ("助詞", "補助記号")), default=0)
        filler, particle = _filler(chunk[:end]), _text(chunk[end:]).removesuffix("、")
        if filler and particle in PARTICLES:
            slot = f"{filler.kind}{len(phrases)}"
            found[slot] = filler
            phrases.append(f"{{{slot}}}{particle}")
        elif any(word.part == "動詞" for word in chunk):
            # An inner clause is kept whole, with all before it but the topic.
            topic = int(bool(phrases) and phrases[0].endswith("は"))
            inner = SLOT.sub(lambda match: found.pop(match[1]).text, "".join(phrases[topic:]))
            phrases[topic:] = [inner + _text(chunk)]
        else:
            phrases.append(_text(chunk))
    return Frame((" ".join([*phrases, ending]),), found) if found else None


def _chunks(words: list[Word]) -> Iterator[list[Word]]:
    """Return the words in phrases, cut after particles, commas, and times or amounts without a particle."""
    chunk: list[Word] = []
    for word, following in pairwise(words):
        chunk.append(word)
        if following.part in ("助詞", "補助記号", "助動詞", "接尾辞") or following.text in (
            "つい",
            "よっ",
            "とっ",
        ):
            continue
        marked = (
            word.part == "助詞"
            and word.text != "の"
            and word.detail.startswith(("格助詞", "係助詞", "副助詞"))
        )
        bare = (len(chunk) == 1 and KIND_OF_WORD.get(word.text) == "today") or (
            chunk[0].detail.startswith("数詞") and word.part in NOUNS and following.part == "動詞"
        )
        if marked or bare or word.text == "、" or (len(chunk) == 1 and word.part == "副詞"):
            yield chunk
            chunk = []
    yield [*chunk, words[-1]]


def _filler(words: list[Word]) -> Filler | None:
    """Return the words as a filler, if they are a noun with its modifiers."""
    text = _text(words)
    allowed = (*NOUNS, "接頭辞", "連体詞", "形容詞", "形状詞")
    if not words or words[-1].part not in NOUNS or EMPTY.search(text):
        return None
    if not all(word.part in allowed or word.text in ("の", "な") for word in words):
        return None
    head = words[-1]
    if words[0].detail.startswith("数詞"):
        if head.text == "時" or re.fullmatch(".+時(半|.+分)", text):
            return counted(text, "clock", "時")
        if re.fullmatch(r"\d{4}年|.+月(.+日)?", text) and not re.search("[かヶカ]月", text):
            return plain_filler(text, "period")
        if head.text in KIND_OF_COUNTER:
            return counted(text, KIND_OF_COUNTER[head.text], head.text)
    kind = KIND_OF_WORD.get(text) or KIND_OF_WORD.get(head.text)
    kind = kind or ("name" if "人名" in head.detail else "city" if "地名" in head.detail else None)
    kind = kind or next((kind for kind, endings in KIND_OF_ENDING.items() if text.endswith(endings)), None)
    if kind is None and ("副詞可能" in head.detail or head.part == "代名詞"):
        return None
    return plain_filler(text, kind or "idea")


def _text(words: list[Word]) -> str:
    return "".join(word.text for word in words)
