"""How well a model reads Japanese: `python -m benchmarks.reading`.

Each line of `reading-tune.tsv` and `reading-report.tsv` holds a passage, a question and every accepted
answer, all model-written. An answer is right when it matches an accepted one, as
`evaluate` counts an exact match. Study the tuning half only: the other gives the reported score.
"""

import argparse
import random
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import torch

import explorer
from benchmarks import DATA
from explorer.tasks.question import ANSWER_TOKENS, units

NUMBER = re.compile("[0-9一二三四五六七八九十百千万]+(?=[年月日時分円人歳個本冊台匹回階度%キメ]|$)")
SORTS = {
    "why": "なぜ|どうして|なんで|理由|わけ",
    "who": "誰",
    "where": "どこ",
    "when": "いつ|何曜日",
    "what": "何",
}
# None of these is in the training corpus or in the generator's lists.
NAMES = [
    "鷲尾",
    "薬師寺",
    "五十嵐",
    "蓮見",
    "瑠璃子",
    "琥太郎",
    "ズラタン",
    "ンゴマ",
    "ペトロネラ",
    "ちひろん",
]
LATIN = ["Zephyra", "Kwabena", "Xiomara", "Thandiwe", "Bixby", "Qwixel", "Roblox", "GitLab", "QZX", "Wi-Fi7"]


class Item(NamedTuple):
    passage: str
    question: str
    answers: list[str]

    @property
    def fact(self) -> str:
        """The least of the passage that answers the question."""
        return min((answer for answer in self.answers if answer in self.passage), key=len)

    @property
    def sort(self) -> str:
        if NUMBER.search(self.fact):
            return "number"
        return next((sort for sort, words in SORTS.items() if re.search(words, self.question)), "what")

    def with_fact(self, new: str) -> "Item":
        answers = [answer.replace(self.fact, new) for answer in self.answers if self.fact in answer]
        return Item(self.passage.replace(self.fact, new), self.question, answers)


def read_items(path: Path) -> list[Item]:
    rows = (line.split("\t") for line in path.read_text("utf-8").splitlines())
    return [Item(passage, question, answers) for passage, question, *answers in rows]


def is_right(given: str, item: Item) -> bool:
    return units(given) in map(units, item.answers)


def holds_fact(given: str, item: Item) -> bool:
    return "".join(units(item.fact)) in "".join(units(given))


def looks_where_it_writes(result: Any) -> Iterator[bool]:
    """For each token but the last: is it the passage's strongest, in the last layer's mean of heads?"""
    start = result.source_tokens.index("|") + 1
    weights = result.trace.decoder.layers[-1].cross_attention.weights.mean(0)[:, start:-1]
    for written, row in zip(result.output_tokens[:-1], weights, strict=False):
        yield result.source_tokens[start + int(row.argmax())] == written


def changes(items: list[Item]) -> dict[str, list[Item]]:
    """Each passage again, with something else in its answer's place."""
    rng = random.Random(0)
    items = [item for item in items if (item.passage + item.question).count(item.fact) == 1]

    def of(*sorts: str) -> list[Item]:
        return [item for item in items if item.sort in sorts]

    def other_fact(item: Item) -> str:
        facts = [other.fact for other in of(item.sort)]
        return rng.choice([fact for fact in facts if fact not in item.passage + item.question])

    def other_number(item: Item) -> str:
        return NUMBER.sub(lambda old: str(rng.randrange(10, 10 ** max(2, len(old[0])))), item.fact)

    return {
        "another question's fact": [i.with_fact(other_fact(i)) for i in of("who", "where", "when", "what")],
        "an unseen name": [i.with_fact(name) for i in of("who") for name in rng.sample(NAMES, 3)],
        "an unseen Latin word": [i.with_fact(rng.choice(LATIN)) for i in of("who", "where", "what")],
        "another number": [i.with_fact(other_number(i)) for i in of("number")],
    }


def share(outcomes: Iterable[bool]) -> str:
    counts = Counter(outcomes)
    return f"{counts[True]} of {counts.total()} ({counts[True] / counts.total():.1%})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="bundled-questions")
    parser.add_argument("--tuning", action="store_true", help="use the tuning half only, and list its misses")
    options = parser.parse_args()
    torch.set_num_threads(1)
    model = explorer.load(options.model)

    def ask(item: Item) -> Any:
        return explorer.run(model, item.passage, question=item.question, max_tokens=ANSWER_TOKENS)

    items: list[Item] = []
    aligned: list[bool] = []
    for half in ["tune"] if options.tuning else ["tune", "report"]:
        answered = [(ask(item), item) for item in read_items(DATA / f"reading-{half}.tsv")]
        print(f"Right, {half} half:", share(is_right(result.text, item) for result, item in answered))
        for result, item in answered:
            items.append(item)
            aligned += looks_where_it_writes(result)
            if options.tuning and not is_right(result.text, item):
                print("  ", item.passage, item.question, "→", result.text)
    print("The strongest passage token is the one being written:", share(aligned))

    for change, changed in changes(items).items():
        given = [(ask(item).text, item) for item in changed]
        right = share(is_right(text, item) for text, item in given)
        kept = share(holds_fact(text, item) for text, item in given)
        print(f"With {change}: right {right}; it survives in the answer {kept}")
        for text, item in given if options.tuning else ():
            if not is_right(text, item):
                print("  ", item.passage, item.question, "→", text)


if __name__ == "__main__":
    main()
