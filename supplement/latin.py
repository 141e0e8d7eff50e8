"""Latin-script words that stand unchanged on both sides. Most are invented, so only copying is right."""

import random
import re
import string
from collections import Counter

from explorer.training.data.corpus import Pair

# The source is folded to lower case, so a name's own capitals can only be learned by heart.
KNOWN = """
ChatGPT OpenAI Gemini Claude Copilot DeepL Siri Alexa Google Gmail YouTube TikTok Instagram Twitter Facebook
LINE Discord Slack Zoom Teams Skype WhatsApp Netflix Hulu Spotify Amazon Kindle Uber PayPay Suica PASMO
iPhone iPad iMac MacBook AirPods Android Windows Linux Chrome Safari Excel PowerPoint Notion Canva Moodle
Python Java JavaScript HTML SQL GitHub Unity Photoshop Wikipedia Bluetooth Wi-Fi USB PDF URL SNS DNA GPA AI
TOEIC TOEFL IELTS SDGs NASA NHK JR ANA JAL USJ NBA BTS TWICE YOASOBI Ado K-POP Nintendo PlayStation Xbox
Minecraft Fortnite Steam Sony Tesla Nike Adidas UNIQLO IKEA Transformer BERT GPT Duolingo BeReal VTuber
""".split()  # noqa: SIM905
CLUSTERS = "bl br ch cl cr dr fl fr gl gr ph pl pr qu sh sk sn sp st th tr tw"
ONSETS = [*"bcdfghjklmnprstvwyz" * 2, "", "", "", "x", *CLUSTERS.split()]
VOWELS = [*"aeiou" * 4, "y", "ai", "ea", "ee", "ie", "io", "oo", "ou"]
CODAS = [""] * 14 + [*"bdgklmnnprrstxz", "ck", "ff", "ll", "ng", "nt", "sh", "st"]
ENDINGS = ["ify", "ly", "io", "ix", "oo", "r", "a", "o", "ex", "ia", "ora", "er", "z", "y", "on", "is"]
COMMON = 3000  # about as many English words as have a token of their own


def on_both_sides(name: str) -> Pair:
    """Return the name as source and target: in lower case, as the model reads it, unless it is well known."""
    written = name if name in KNOWN else name.lower()
    return written, written


class Inventor:
    def __init__(self, corpus: list[Pair], rng: random.Random) -> None:
        counts = Counter(word for _, english in corpus for word in re.findall(r"\b[a-z]+\b", english))
        self.real = set(counts)
        short = [word for word, count in counts.most_common() if 3 <= len(word) <= 8 and count > 1]
        self.short = short + 2 * short[:COMMON]  # as part of a name, these tempt the model to translate
        self.rng = rng

    def name(self) -> str:
        """Return an invented name. It is no English word, which the other direction should translate."""
        rng = self.rng
        if rng.random() < 0.1:
            return rng.choice(KNOWN)
        while (word := self._letters()) in self.real or len(word) > 13:
            pass
        word = word.upper() if len(word) <= 3 else word.capitalize()
        return word + (rng.choice(["", " ", "-"]) + str(rng.randint(1, 30)) if rng.random() < 0.05 else "")

    def any_name(self) -> str:
        """Return a name for a Japanese sentence, where plain English words are names too."""
        rng = self.rng
        if rng.random() < 0.6 or not self.short:
            return self.name()
        return " ".join(rng.choices(self.short, k=rng.choices([1, 2, 3], [6, 3, 1])[0])).title()

    def _letters(self) -> str:
        rng, draw = self.rng, self.rng.random()
        if draw < 0.14:
            return "".join(rng.choices(string.ascii_lowercase, k=rng.choice([2, 3, 3, 3, 4, 5])))
        if draw < 0.19:  # where a token comes twice, the model must keep its place by position
            twice = self._syllable()
            return rng.choice(["", self._syllable()]) + twice + rng.choice(["", self._syllable()]) + twice
        if draw < 0.4 or not self.short:
            return "".join(self._syllable() for _ in range(rng.choice([1, 2, 2, 2, 3])))
        first = rng.choice(self.short)
        if draw < 0.48:  # a word may also hide at the end
            return self._syllable() + first
        return first[: rng.choice([4, 5, 8, 8])] + rng.choice(
            [*rng.choices(self.short, k=2), rng.choice(ENDINGS), self._syllable()]
        )

    def _syllable(self) -> str:
        return "".join(map(self.rng.choice, (ONSETS, VOWELS, CODAS)))
