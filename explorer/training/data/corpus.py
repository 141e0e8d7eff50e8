"""The examples in a user's file."""

import re
import sys
from collections.abc import Collection, Sequence
from pathlib import Path

from explorer.errors import Problem
from explorer.files.tables import Layout, Table, read_table, read_text
from explorer.tasks.furigana import without_furigana

Row = tuple[str, ...]
Pair = tuple[str, str]
PAIR = "source", "target"
TRIPLE = "passage", "question", "answer"
USUAL_LAYOUT = Layout()
OTHER_FORMATS = {".json", ".jsonl", ".ndjson", ".xlsx", ".xls", ".ods", ".parquet", ".tmx", ".xml", ".docx"}
JSON = re.compile(rb'(\xef\xbb\xbf)?[\s\[]*\{\s*"[^"]*"\s*:')
BETWEEN_SENTENCES = re.compile(
    r"""(?<=[。！？．])(?![。！？．」』）”\d])|(?<=」)(?=「)
    | (?:(?<=[.!?])|(?<=[.!?]["”’)])) (?<!\b[A-Z]\.)(?<!\b(?:Mr|Ms|Dr|St)\.)(?<!\bMrs\.) \s+(?![\sa-z])""",
    re.VERBOSE,
)


def read_examples(path: Path, columns: Sequence[str], layout: Layout = USUAL_LAYOUT) -> Table:
    """Return a table's rows, or plain text's lines. What is left out is named on standard error."""
    _check_format(path)
    is_table = len(columns) > 1 or layout != USUAL_LAYOUT or path.suffix.lower() in (".csv", ".tsv")
    table = _tidied(read_table(path, columns, layout) if is_table else read_text(path))
    if not table.rows:
        raise Problem("no_rows", file=path.name)
    if columns == TRIPLE and not _answers_stand_in_passages(table.rows):
        print(Problem("answers_elsewhere", file=path.name), file=sys.stderr)
    return table


def read_watched(path: Path, columns: Sequence[str]) -> Table:
    """Return the texts that a training record follows, which may be none."""
    _check_format(path)
    return _tidied(read_table(path, columns, USUAL_LAYOUT) if len(columns) > 1 else read_text(path))


def read_pairs(path: Path) -> list[Pair]:
    return [(first, second) for first, second in read_examples(path, PAIR).rows]


def sentences(paragraph: str) -> list[str]:
    return [part.strip() for part in BETWEEN_SENTENCES.split(paragraph) if part.strip()]


def split_into_sentences(text: Table, too_long: Collection[int]) -> Table:
    """Return the text with a row for each sentence of the rows whose indices are in `too_long`."""
    rows: list[Row] = []
    lines: list[int] = []
    for index, (line, (whole,)) in enumerate(zip(text.lines, text.rows, strict=True)):
        parts = sentences(whole) if index in too_long else [whole]
        rows += [(part,) for part in parts]
        lines += [line] * len(parts)
    if len(rows) > len(text.rows):
        counts = {"count": len(too_long), "total": len(text.rows)}
        print(Problem("split_into_sentences", file=text.name, **counts), file=sys.stderr)
    return text._replace(rows=rows, lines=lines)


def _check_format(path: Path) -> None:
    if path.is_file():  # what is read from a pipe is gone
        with path.open("rb") as file:
            if path.suffix.lower() in OTHER_FORMATS or JSON.match(file.read(1000)):
                raise Problem("needs_table", file=path.name)


def _tidied(table: Table) -> Table:
    """Return the table without furigana, and print its notices."""
    rows = [tuple(map(without_furigana, row)) for row in table.rows]
    for notice in table.notices:
        print(notice, file=sys.stderr)
    if changed := [line for line, old, new in zip(table.lines, table.rows, rows, strict=True) if old != new]:
        where = {"file": table.name, "line": changed[0]}
        print(Problem("furigana_in_file", count=len(changed), total=len(rows), **where), file=sys.stderr)
    return table._replace(rows=rows)


def _answers_stand_in_passages(rows: list[Row]) -> bool:
    """If most do not, the columns are probably in another order."""
    return 2 * sum(answer.casefold() in passage.casefold() for passage, _, answer in rows) >= len(rows)
