"""Whether a model reads to the end, and says when it cannot know: `python -m benchmarks.passages`.

`passages-tune.toml` and `passages-report.toml` hold whole passages, each with questions that it answers,
near misses and questions on another topic, all model-written. Study the tuning file only.
"""

import argparse
import random
import tomllib
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import torch

import explorer
from benchmarks import DATA
from benchmarks.reading import Item, is_right, read_items, share
from explorer.checkpoints import Checkpoint
from explorer.tasks.question import ANSWER_TOKENS, NO_ANSWER, units
from explorer.training.evaluation import CachedOutputs

BAND = 64  # tokens
NEIGHBOURS = 7


class Asked(NamedTuple):
    item: Item
    kind: str
    style: str


def read_passages(path: Path) -> list[Asked]:
    asked = []
    for passage in tomllib.loads(path.read_text("utf-8"))["passage"]:
        text, style = passage["text"], passage["style"]
        for question, *answers in passage["answered"]:
            asked.append(Asked(Item(text, question, answers), "answered", style))
        for kind in ("near_misses", "other_topic"):
            asked += [Asked(Item(text, question, [NO_ANSWER]), kind, style) for question in passage[kind]]
    return asked


def prompt(model: Checkpoint, item: Item) -> str:
    return model.tasks["question"].format(question=item.question, passage=item.passage)


def length(model: Checkpoint, item: Item) -> int:
    return len(model.source.encode(prompt(model, item)))


def answers(model: Checkpoint, items: list[Item]) -> list[str]:
    return CachedOutputs(model, ANSWER_TOKENS)([prompt(model, item) for item in items])


def band(tokens: int) -> str:
    start = (tokens - 1) // BAND * BAND
    return f"{start + 1:3} to {start + BAND} tokens"


def is_copied(given: str, item: Item) -> bool:
    return "".join(units(given)) in "".join(units(item.passage))


def report_passages(model: Checkpoint, path: Path, list_misses: bool) -> None:
    every = read_passages(path)
    asked = [one for one in every if length(model, one.item) <= model.generation.input_limit]
    print(f"{len(asked)} questions; {len(every) - len(asked)} more are over the limit")
    rows: dict[str, list[bool]] = defaultdict(list)
    for (item, kind, style), given in zip(asked, answers(model, [one.item for one in asked]), strict=True):
        rows[f"Says {NO_ANSWER}, {kind}"].append(given == NO_ANSWER)
        if list_misses and not is_right(given, item):
            print("  ", item.question, "→", given, "| wanted:", item.answers[0])
        if kind == "answered":
            before = item.passage[: item.passage.index(item.answers[0])]
            for group in (
                "all",
                f"style {style}",
                f"input of {band(length(model, item))}",
                f"fact at {band(length(model, item._replace(passage=before)))}",
                f"fact in third {1 + 3 * len(before) // len(item.passage)}",
            ):
                rows[f"Right, {group}"].append(is_right(given, item))
    for name, outcomes in sorted(rows.items()):
        print(f"{name}: {share(outcomes)}")


def among_neighbours(model: Checkpoint, rows: list[Item], count: int) -> list[Item]:
    """A sample of the rows, each with as many of its article's nearest sentences as fit a drawn length."""
    rng, items = random.Random(0), []
    for index in rng.sample(range(len(rows)), min(count, len(rows))):
        item, room = rows[index], rng.randint(128, model.generation.input_limit)
        near = range(max(index - NEIGHBOURS, 0), min(index + NEIGHBOURS + 1, len(rows)))
        taken = [index]
        for other in sorted(near, key=lambda other: abs(other - index)):
            passage = "".join(dict.fromkeys(rows[n].passage for n in sorted([*taken, other])))
            if length(model, longer := item._replace(passage=passage)) <= room:
                item, taken = longer, [*taken, other]
        items.append(item)
    return items


def report_paragraphs(model: Checkpoint, path: Path, count: int) -> None:
    items = among_neighbours(model, read_items(path), count)
    given = list(zip(answers(model, items), items, strict=True))
    print("Paragraphs, right:", share(is_right(text, item) for text, item in given))
    print(f"Paragraphs, says {NO_ANSWER}:", share(text == NO_ANSWER for text, _ in given))
    invented = (text != NO_ANSWER and not is_copied(text, item) for text, item in given)
    print("Paragraphs, another answer that is not in the passage:", share(invented))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="bundled-questions")
    parser.add_argument("--tuning", action="store_true", help="use the tuning file, and list its misses")
    parser.add_argument("--excerpts", type=Path, help="triples on single sentences, to join into paragraphs")
    parser.add_argument("--count", type=int, default=600, help="how many of those")
    options = parser.parse_args()
    torch.set_num_threads(1)
    model = explorer.load(options.model)
    half = "tune" if options.tuning else "report"
    report_passages(model, DATA / f"passages-{half}.toml", options.tuning)
    if options.excerpts:
        report_paragraphs(model, options.excerpts, options.count)


if __name__ == "__main__":
    main()
