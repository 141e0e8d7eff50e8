"""The examples in a user's file."""

import sys
from collections.abc import Sequence
from pathlib import Path

from explorer.errors import Problem
from explorer.files.tables import Table, read_table, read_text

Row = tuple[str, ...]
Pair = tuple[str, str]
PAIR = "first", "second"
TRIPLE = "passage", "question", "answer"


def read_examples(path: Path, columns: Sequence[str], may_be_empty: bool = False) -> Table:
    """Says on standard error what it leaves out."""
    table = read_table(path, columns) if len(columns) > 1 else read_text(path)
    if not table.rows and not may_be_empty:
        raise Problem("no_rows", file=path.name)
    for notice in table.notices:
        print(notice, file=sys.stderr)
    if columns == TRIPLE and not _answers_stand_in_passages(table.rows):
        print(Problem("answers_elsewhere", file=path.name), file=sys.stderr)
    return table


def _answers_stand_in_passages(rows: list[Row]) -> bool:
    """If most do not, the columns are probably in another order."""
    return 2 * sum(answer.casefold() in passage.casefold() for passage, _, answer in rows) >= len(rows)


def read_pairs(path: Path) -> list[Pair]:
    return [(first, second) for first, second in read_examples(path, PAIR).rows]
