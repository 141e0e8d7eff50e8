"""Sentences with other numbers in them, so that the model copies a number instead of guessing it."""

import calendar
import random
import re
import unicodedata
from collections.abc import Callable, Iterator

from explorer.training.data.corpus import Pair

KANJI = "〇一二三四五六七八九"
SMALL = [
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten",
    "eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen",
]  # fmt: skip
TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
JAPANESE_NUMBER = re.compile(f"[0-9０-９{KANJI}十百千万億,，]+")
# The counters whose numbers may change, and the largest number that suits each.
COUNTERS = {"時間": 24, "時": 12, "分": 59, "年": 40, "円": 9999, "ドル": 999}
COUNTERS |= dict.fromkeys("歳才人冊個本枚匹回台", 99)
DATES = 300
DIGITS = re.compile(r"\d+(?:[.,]\d+)*")
NARROW = str.maketrans("０１２３４５６７８９", "0123456789")
COPIES = 3


def in_kanji(number: int) -> str:
    places = zip(map(int, f"{number:04}"), ("千", "百", "十", ""), strict=True)
    return "".join(("" if digit == 1 and unit else KANJI[digit]) + unit for digit, unit in places if digit)


def in_words(number: int) -> str:
    """Return the number as English writes it: in words below 100, and otherwise in digits."""
    if number >= 100:
        return str(number)
    tens, ones = divmod(number, 10)
    return SMALL[number] if tens < 2 else TENS[tens - 2] + (f"-{SMALL[ones]}" if ones else "")


VALUES = {spell(number): number for number in range(2, 10000) for spell in (str, in_kanji)}


def with_other_numbers(corpus: list[Pair], rng: random.Random) -> Iterator[Pair]:
    """Yield the pairs that hold just one number on both sides, with other numbers in its place."""
    for japanese, english in corpus:
        found = list(JAPANESE_NUMBER.finditer(japanese))
        if len(found) != 1 or len(japanese) > 24:
            continue
        before, after = japanese[: found[0].start()], japanese[found[0].end() :]
        old = VALUES.get(unicodedata.normalize("NFKC", found[0][0]))
        largest = next((limit for counter, limit in COUNTERS.items() if after.startswith(counter)), 0)
        parts = re.split(rf"(?<= )(?:{old}|{in_words(old or 0)})(?![\w:-])", english)
        if old and old <= largest and len(parts) == 2:
            new = rng.randint(2, min(largest, rng.choice([20, largest])))
            digits = rng.random() < 0.5
            yield (
                before + (str(new) if digits else in_kanji(new)) + after,
                (str(new) if digits and new > 9 else in_words(new)).join(parts),
            )


def dates(rng: random.Random) -> Iterator[Pair]:
    days = [("今日", "Today"), ("明日", "Tomorrow"), ("私の誕生日", "My birthday"), ("試験", "The exam")]
    spellings: list[Callable[[int], str]] = [str, str, in_kanji]
    for _ in range(DATES):
        (japanese, english), spell = rng.choice(days), rng.choice(spellings)
        month = rng.randint(1, 12)
        day = rng.randint(1, calendar.monthrange(2000, month)[1])
        ending = "th" if day in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(day % 10, "th")
        yield (
            f"{japanese}は{spell(month)}月{spell(day)}日です。",
            f"{english} is {calendar.month_name[month]} {day}{ending}.",
        )


def any_number(rng: random.Random) -> str:
    number = rng.randrange(13, 10 ** rng.choice([2, 3, 3, 4, 4, 5, 6, 7]))
    decimal = f"{number % 1000 // rng.choice([1, 10, 100])}.{rng.randrange(1, 100)}"
    rounded = round(number, 1 - len(str(number)))  # the corpus spells these out
    return rng.choices([str(number), f"{number:,}", decimal, str(rounded)], [6, 2, 1, 2])[0]


def with_any_digits(corpus: list[Pair], rng: random.Random) -> Iterator[Pair]:
    """Yield the pairs that have the same digits on both sides, with other digits, however senseless."""
    for japanese, english in corpus:
        found = DIGITS.findall(english)
        if len(found) == 1 and len(japanese) <= 30:
            japanese = japanese.translate(NARROW)
            if DIGITS.findall(japanese) == found and not re.search(
                r"\d(st|nd|rd|th|s)|\d[万億千]", english + japanese
            ):
                for _ in range(COPIES):
                    new = str(rng.randint(1000, 2100)) if f"{found[0]}年" in japanese else any_number(rng)
                    yield DIGITS.sub(new, japanese), DIGITS.sub(new, english)
