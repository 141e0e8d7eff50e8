"""How often the tour's worked rows of attention rest on a word: `python -m benchmarks.examples PAIRS.tsv`."""

import sys
from pathlib import Path

import explorer
from explorer.analysis.measures import attentions
from explorer.lesson.navigation.example_picker import example_row

SENTENCES = 100


def main(pairs):
    checkpoint = explorer.load()
    lines = [line.split("\t") for line in pairs.read_text("utf-8").splitlines()[:SENTENCES]]
    for column in (0, 1):
        on_a_word = {"encoder": 0, "cross": 0}
        for line in lines:
            run = explorer.run(checkpoint, line[column])
            for kind in on_a_word:
                layer, head, query, _ = example_row(run, "encoder" if kind == "encoder" else "decoder")
                key = int(attentions(run.trace, kind)[layer].weights[head, query].argmax())
                label = run.source_tokens[key]
                is_word = label != "</s>" and any(map(str.isalnum, label))
                on_a_word[kind] += is_word and (kind == "cross" or key != query)
        print(f"Column {column + 1}, of {len(lines)} sentences:", on_a_word)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
