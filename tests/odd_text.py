"""Seeded text that is hard on a tokenizer, and everything that a tokenizer says about a text."""

import random
from pathlib import Path

SENTENCES = [
    side
    for line in Path(__file__).with_name("sentences.tsv").read_text(encoding="utf-8").splitlines()
    for side in line.split("\t")
]
ODDITIES = (
    "ＡｂＣ１２３ｶﾞﾊﾟｱｰ，．？！～〜…（）＿",
    "\u0301\u0308\u0323\u0327\u0344\u3099\u309aﾞ\u093e\u0e33\u20e3\u1100\u1161\u11a8",
    "😀👨👩🏽🇯🇵❤©\u200d\ufe0f\U000e0067",
    "\0\x01\t\r\n\x1c\x7f\x85\xad\u200b\u200c\u200e\u2028\ufeff\ufffd\U0010fffd",
    "\ud800\udc80\udfff",
    "   \u3000\xa0\u2003\u1680▁",
    "²½①㍿㌔ﬁ™İßÅÅéǆ´¨゛‘“𠮷髙神한글ไทยعربيЖΣ",
    "aAbBcCeeeoo0123.,!?'-",
    (
        "</s>",
        "<s>",
        "<unk>",
        "<pad>",
        "[MASK]",
        " [MASK]",
        "［ＭＡＳＫ］",
        "<0x41>",
        ">>fr<<",
        "\r\n",
        "......",
    ),
)


def odd_texts(count, seed=0):
    """Yields pieces of real sentences with odd characters among them."""
    rng = random.Random(seed)
    for _ in range(count):
        parts = list(rng.choice(SENTENCES)[: rng.choice((0, 4, 40))])
        for _ in range(rng.randint(1, 6)):
            at = rng.randint(0, len(parts))
            parts[at:at] = rng.choices(rng.choice(ODDITIES), k=rng.randint(1, 3))
        yield "".join(parts)


def reading_of(tokenizer, text):
    ids = tokenizer.encode(text)
    return {
        "normalized": tokenizer.normalized(text),
        "tokens": tokenizer.tokens(text),
        "ids": ids,
        "labels": tokenizer.text_labels(text),
        "decoded": [tokenizer.decode(some) for some in (ids, ids[1:-2], ids[::-1])],
        "unreadable": tokenizer.unreadable(text),
        "foreign": tokenizer.foreign_letters(text),
    }
