"""What goes into a slot, with the ways to ask for it and to mention it."""

import random
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import jaconv

from supplement.numbers import in_kanji
from supplement.questions.predicates import Predicate, read_predicate, tagger

KINDS: dict[str, dict[str, str]] = tomllib.loads(Path(__file__).with_name("words.toml").read_text("utf-8"))
KATAKANA = [
    *"アイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホマミムメモヤユヨラリルレロワガギグゲゴザジズゼゾダデド"
]
KATAKANA += [
    *"バビブベボパピプペポンンンーーールスト",
    "シャ",
    "ジョ",
    "チュ",
    "ティ",
    "ファ",
    "ヴィ",
    "ック",
    "ット",
]
KANJI = [c for c in map(chr, range(0x4E00, 0xA000)) if b"\xb0" <= c.encode("euc_jp", "ignore") < b"\xd0"]
HONORIFICS = ("", "", "", "", "さん", "さん", "さん", "くん", "君", "ちゃん", "先生")
OTHER_NAMES = {
    "母": "お母さん",
    "父": "お父さん",
    "兄": "お兄さん",
    "姉": "お姉さん",
    "弟": "弟さん",
    "妹": "妹さん",
    "祖母": "おばあさん",
    "祖父": "おじいさん",
    "友達": "友だち",
    "私": "あなた",
    "僕": "この人",
    "わたし": "私",
}
OTHER_NAMES |= {polite: plain for plain, polite in list(OTHER_NAMES.items())[:8]}
COUNTED_AS = {
    "つ": "いくつ",
    "%": "何パーセント",
    "℃": "何度",
    "万円": "何円",
    "万人": "何人",
    "時間半": "何時間",
}
COLOURS = ("赤", "青", "白", "黒", "黄", "茶", "緑", "ピンク")
MISFIT_SHARE = 0.14  # of the wrong kind altogether, so that only the grammar can find the answer
WHY = ("なぜ", "なぜ", "どうして", "どうして", "なんで")


class Ask(NamedTuple):
    word: str  # stands in the filler's place
    answer: str
    nouns: tuple[str, ...] = ()  # as in 〜した場所は？
    whole: bool = True  # False when it asks for a modifier, as 誰の本 does


@dataclass(frozen=True)
class Filler:
    text: str
    kind: str
    asks: tuple[Ask, ...] = ()
    mentions: tuple[str, ...] = ()  # other ways for a question to refer to it
    counter: str = ""


def listed(kind: str, key: str) -> list[str]:
    return KINDS[kind].get(key, "").split()


def plain_filler(text: str, kind: str, *mentions: str) -> Filler:
    nouns = tuple(listed(kind, "nouns"))
    asks = tuple(Ask(word, text.strip("「」『』"), nouns) for word in listed(kind, "ask"))
    return Filler(text, kind, asks, mentions + ((OTHER_NAMES[text],) if text in OTHER_NAMES else ()))


def counted(text: str, kind: str, counter: str) -> Filler:
    filler = plain_filler(text, kind)
    ask = Ask(COUNTED_AS.get(counter, "何" + counter), text, tuple(listed(kind, "nouns")))
    return replace(
        filler, asks=filler.asks + (ask,) * (1 if kind in ("price", "ago") else 3), counter=counter
    )


@dataclass
class Lexicon:
    """The source of fillers: `words.toml`, a corpus's words, and invented ones."""

    rng: random.Random
    nouns: list[str]
    names: list[str]
    places: list[str]
    latin: Callable[[], str]
    causes: list[tuple[str, Predicate]]

    def draw(self, kind: str, counter: str = "") -> Filler:
        rng = self.rng
        if kind in ("clock", "year", "date", "weekday", "position", "speech", "reason"):
            return getattr(self, kind)()
        if counters := listed(kind, "counters"):
            return self.amount(kind, counter or rng.choice(counters))
        words, others = listed(kind, "words"), listed(kind, "also")
        if others and (not words or rng.random() < 0.3):
            other = self.draw(rng.choice(others))
            return plain_filler(other.text, kind, *other.mentions) if kind in ("label", "landmark") else other
        unseen = KINDS[kind].get("unseen")
        share = 0.6 if unseen in ("name", "title", "brand") else 0.35
        text = self.invent(unseen) if unseen and rng.random() < share else rng.choice(words)
        if unseen and rng.random() < MISFIT_SHARE:
            text = self.invent(rng.choice(["latin", "latin", "name", "noun", "place"]))
        elif rng.random() < 0.03:
            text = "".join(jaconv.kata2hira(word.feature.kana or word.surface) for word in tagger()(text))
        return self.dress(text, kind)

    def dress(self, text: str, kind: str) -> Filler:
        """Add what a question may leave out or ask for: an honorific, a modifier, an owner."""
        rng, chance = self.rng, self.rng.random()
        if kind == "name":
            full = text + rng.choice(HONORIFICS)
            return plain_filler(full, kind, text, text + "さん")
        if kind == "famous" and len(text) > 3:
            return plain_filler(text, kind, text.split("・")[-1] if "・" in text else text[-2:])
        if kind == "work":
            return plain_filler(text, kind, text.strip("「」『』"), f"「{text.strip('「」『』')}」")
        if kind in ("kin", "role") and chance < 0.25:
            name = self.draw("name").text
            if chance < 0.1:
                return plain_filler(f"{text}の{name}", kind, name)
            return plain_filler(f"{rng.choice(['私', name])}の{text}", kind, text)
        if kind not in ("goods", "food", "animal", "plant", "spot", "drink", "subject", "matter", "event"):
            return plain_filler(text, kind)
        if chance < 0.07 and kind != "event":
            return plain_filler(self.enumeration(text, kind), kind)
        if chance < 0.11:
            return plain_filler(
                rng.choice(["この", "この", "その", "あの", "私の", "次の"]) + text, kind, text
            )
        if chance < 0.19 and kind not in ("subject", "matter", "event"):
            modifier = rng.choice(listed("modifier", "words"))
            word = "何色の" if modifier.startswith(COLOURS) and rng.random() < 0.7 else "どんな"
            ask = Ask(word + text, modifier.removesuffix("の"), whole=False)
        elif chance < 0.26:
            owner = self.draw(rng.choice(["person", "region", "company", "subject", "spot"]))
            modifier = owner.text + "の"
            ask = Ask(f"{owner.asks[0].word}の{text}", owner.text, whole=False)
        else:
            return plain_filler(text, kind)
        filler = plain_filler(modifier + text, kind, text, text)
        return replace(filler, asks=filler.asks + (ask,) * (1 + len(filler.asks) // 3))

    def enumeration(self, first: str, kind: str) -> str:
        """Return a filler of two to five things, as in AとB, A、B、C or AやB、C."""
        rng = self.rng
        second, *others = (
            rng.choice(listed(kind, "words")) if rng.random() < 0.5 else self.invent("noun")
            for _ in range(rng.choice([1, 1, 2, 2, 2, 3, 4]))
        )
        joint = rng.choice("、、、とや・" if others else "ととや")
        return first + joint + ("、" if joint == "や" else joint).join([second, *others])

    def invent(self, style: str) -> str:
        rng = self.rng

        def some(alphabet: list[str] | str, fewest: int, most: int) -> str:
            return "".join(rng.choices(alphabet, k=rng.randint(fewest, most)))

        def any_of(*styles: str) -> str:
            return self.invent(rng.choice(styles))

        def suffixed(styles: tuple[str, ...], suffixes: str) -> str:
            return any_of(*styles) + rng.choice(suffixes.split("|"))

        def title() -> str:
            parts = [any_of("word", "word", "compound", "katakana", "latin")]
            parts += rng.choice([[], [rng.choice("ののとはをの"), any_of("word")], ["物語"]])
            return rng.choice(["「{}」", "『{}』"]).format("".join(parts))

        styles: dict[str, Callable[[], str]] = {
            "word": lambda: rng.choice(self.nouns),
            "known name": lambda: rng.choice(self.names),
            "known place": lambda: rng.choice(self.places),
            "kanji": lambda: some(KANJI, 1, 3),
            "katakana": lambda: rng.choice(KATAKANA[:60]) + some(KATAKANA, 1, rng.choice([5, 5, 11])),
            "hiragana": lambda: jaconv.kata2hira(some(KATAKANA[:60], 2, 3)),
            "full name": lambda: rng.choice(listed("name", "words")[:44]) + some(KANJI, 1, 2),
            "latin": self.latin,
            "title": title,
            "compound": lambda: any_of("word") + rng.choice(["", "", "の"]) + any_of("word"),
            "noun": lambda: any_of("word", "word", "word", "word", "compound", "katakana"),
            "product": lambda: any_of("noun", "noun", "noun", "latin"),
            "brand": lambda: any_of("latin", "latin", "katakana", "name"),
            "name": lambda: any_of(
                *["known name", "latin"] * 2, *["kanji", "hiragana"] * 2, "katakana", "full name"
            ),
            "place": lambda: suffixed(
                ("known place",) * 3 + ("kanji", "katakana", "latin"), "||||市|県|町|島"
            ),
            "spot": lambda: suffixed(
                ("word", "known place", "katakana"), "||駅|公園|店|屋|室|館|高校|センター"
            ),
            "landmark": lambda: suffixed(("kanji", "known place", "katakana"), "山|川|湖|寺|城|タワー|橋"),
            "event": lambda: suffixed(("word", "known place"), "|大会|祭り|会|式|の戦い|教室"),
        }
        return styles[style]()

    def number(self, most: int, fewest: int = 1) -> str:
        value = self.rng.randint(fewest, most)
        if most > 999 and fewest == 1 and self.rng.random() < 0.6:
            value = round(value, -self.rng.randint(1, 3)) or value
        if value < 10000 and self.rng.random() < (0.5 if value < 100 else 0.15):
            return in_kanji(value)
        return f"{value:,}" if fewest == 1 and self.rng.random() < 0.2 else str(value)

    def amount(self, kind: str, counter: str) -> Filler:
        rng, most = self.rng, 9 if counter == "つ" else int(KINDS[kind]["most"])
        number = self.number(
            rng.choice([most, max(most // 10, min(most, 9)), max(most // 100, min(most, 12))])
        )
        if counter != "つ" and rng.random() < 0.15:  # a run of like digits is the hardest to copy
            digits = rng.sample("0123456789", 3)
            number = rng.choice("123456789") + "".join(rng.choices(digits, k=rng.randint(1, 5)))
        if kind in ("length", "weight", "degrees", "share") and number.isascii() and rng.random() < 0.15:
            number += f".{rng.randint(1, 9)}"
        if kind in ("length", "price", "people") and "万" not in counter and rng.random() < 0.06:
            number = self.number(99) + rng.choice(["万", "万", "億", f"万{rng.randint(1, 9)}000"])
        about = rng.choice(["約", "約", "およそ"]) if most > 60 and rng.random() < 0.12 else ""
        return counted(about + number + counter, kind, counter)

    def clock(self) -> Filler:
        rng = self.rng
        minutes = rng.choice(["", "", "", "半", self.number(59) + "分"])
        time = (
            rng.choice(["", "", "", "", "午前", "午後"])
            + self.number(rng.choice([12, 12, 23]))
            + "時"
            + minutes
        )
        text = rng.choice([""] * 8 + ["朝", "夜", "毎朝", "朝の", "夕方"]) + time
        ask = Ask("何時", time, ("時間", "時刻"))
        return Filler(
            text + rng.choice([""] * 9 + ["ごろ"]), "clock", (ask, ask, ask, Ask("いつ", text)), (time,)
        )

    def year(self) -> Filler:
        rng = self.rng
        year = self.number(2030, rng.choice([500, 1500, 1900])) + "年"
        if rng.random() < 0.08:
            year = rng.choice(["明治", "昭和", "平成", "令和", "紀元前"]) + self.number(45) + "年"
        text = year + rng.choice([""] * 6 + [self.date().text])
        return Filler(text, "year", (Ask("何年", year, ("年",)), Ask("いつ", text, ("年", "時期"))), (year,))

    def date(self) -> Filler:
        month, day = self.rng.randint(1, 12), self.rng.randint(1, 31)
        spellings: list[Callable[[int], str]] = [str, str, in_kanji]
        spell = self.rng.choice(spellings)
        if self.rng.random() < 0.3:
            text = self.rng.choice(["", "", "", "去年の", "来年の", "毎年"]) + f"{spell(month)}月"
            return Filler(text, "date", (Ask("いつ", text), Ask("何月", f"{spell(month)}月", ("月",))))
        text = f"{spell(month)}月{spell(day)}日"
        return Filler(text, "date", tuple(Ask(word, text, ("日",)) for word in ("いつ", "いつ", "何月何日")))

    def weekday(self) -> Filler:
        day = self.rng.choice("月火水木金土日") + "曜日"
        text = self.rng.choice([""] * 5 + ["毎週", "来週の", "先週の", "今度の"]) + day
        text += self.rng.choice([""] * 9 + ["の朝", "の午後"])
        return Filler(text, "weekday", (Ask("いつ", text, ("日",)), Ask("何曜日", day, ("曜日",))), (day,))

    def position(self) -> Filler:
        text = (
            f"{self.draw(self.rng.choice(['furniture', 'furniture', 'spot'])).text}の{self.draw('side').text}"
        )
        return Filler(text, "position", (Ask("どこ", text, ("場所",)),))

    def speech(self) -> Filler:
        start, predicate = self.rng.choice(self.causes)
        words = start + self.rng.choice([predicate.plain(), predicate.polite()])
        return Filler(f"「{words}」", "speech", (Ask("何", words),))

    def reason(self) -> Filler:
        rng, chance = self.rng, self.rng.random()
        words: tuple[str, ...] = WHY
        start, predicate = rng.choice(self.causes)
        if rng.random() < 0.35:
            start, predicate = "", read_predicate(rng.choice(listed("cause", "words"))) or predicate
        if chance < 0.15:
            link = rng.choice(
                ["のため", "のために", "のために", "のせいで", "のおかげで", "の影響で", "が原因で"]
            )
            text = answer = self.draw("trouble").text + link
            words += ("何のために",) * 5 if "ため" in link else ()
        elif chance < 0.27 and predicate.is_verb:
            text = answer = start + predicate.base + rng.choice(["ために", "ために", "ため"])
            words += ("何のために",) * 4
        elif chance < 0.32:
            text = answer = start + predicate.te_form()
        elif chance < 0.39:
            answer = start + rng.choice([predicate.plain(), predicate.polite()])
            text = answer + "。" + rng.choice(["だから", "それで", "そのため", "ですから"])
        else:
            links = ["ので"] * 8 + ["ため", "ため", "せいで", "おかげで"]
            forms = [predicate.before_noun() + rng.choice(links)] * 5 + [predicate.plain() + "から"] * 4
            text = answer = start + rng.choice([*forms, predicate.polite() + "から"])
        nouns = ("理由", "理由", "理由", "わけ", "原因", "目的")
        return Filler(text, "reason", tuple(Ask(word, answer, nouns) for word in words))
