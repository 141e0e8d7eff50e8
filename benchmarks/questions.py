"""Exact match, F1 and waiting time of question models: `python -m benchmarks.questions FILE.jsonl`.

Each line of the file holds `context`, `question` and a list of `answers`.
"""

import json
import statistics
import sys
import time
from pathlib import Path

import torch

import explorer
from explorer.tasks.question import ANSWER_TOKENS, score

MODELS = ("google-t5/t5-small", "google/flan-t5-small", "google/flan-t5-base")


def main(path: str) -> None:
    torch.set_num_threads(1)  # as the server does on two cores
    items = [json.loads(line) for line in Path(path).read_text(encoding="utf-8").splitlines()]
    for name in MODELS:
        checkpoint, rows = explorer.load(name), []
        for item in items:
            start = time.perf_counter()
            answer = explorer.run(
                checkpoint, item["context"], question=item["question"], max_tokens=ANSWER_TOKENS
            ).text
            waited = time.perf_counter() - start
            scores = [score([answer], [right]) for right in item["answers"]]
            rows.append((*(max(one[name] for one in scores) / 100 for name in ("exact match", "F1")), waited))
        exact, overlap, seconds = zip(*rows, strict=True)
        means = f"exact match {statistics.mean(exact):.1%}, F1 {statistics.mean(overlap):.1%}"
        print(f"{name}: {means}, median wait {statistics.median(seconds):.2f} s", flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
