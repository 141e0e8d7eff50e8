"""Exact match, F1 and waiting time of question models: `python -m benchmarks.questions FILE.jsonl`.

Each line of the file holds `context`, `question` and a list of `answers`.
"""

import json
import re
import statistics
import string
import sys
import time
from collections import Counter
from pathlib import Path

import torch

import explorer
from explorer.tasks import question as questions

MODELS = ("google-t5/t5-small", "google/flan-t5-small", "google/flan-t5-base")


def words(answer: str) -> list[str]:
    """As SQuAD scores answers: without case, punctuation or articles."""
    bare = answer.lower().translate(str.maketrans("", "", string.punctuation))
    return re.sub(r"\b(a|an|the)\b", " ", bare).split()


def f1(given: list[str], right: list[str]) -> float:
    return 2 * (Counter(given) & Counter(right)).total() / max(len(given) + len(right), 1)


def main(path: str) -> None:
    torch.set_num_threads(1)  # as the server does on two cores
    items = [json.loads(line) for line in Path(path).read_text(encoding="utf-8").splitlines()]
    for name in MODELS:
        checkpoint, rows = explorer.load(name), []
        for item in items:
            start = time.perf_counter()
            prompt = questions.prompt(checkpoint, item["context"], item["question"])
            given = words(explorer.run(checkpoint, prompt, max_tokens=questions.ANSWER_TOKENS).text)
            answers = list(map(words, item["answers"]))
            rows.append(
                (given in answers, max(f1(given, right) for right in answers), time.perf_counter() - start)
            )
        exact, overlap, seconds = zip(*rows, strict=True)
        scores = f"exact match {statistics.mean(exact):.1%}, F1 {statistics.mean(overlap):.1%}"
        print(f"{name}: {scores}, median wait {statistics.median(seconds):.2f} s", flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
