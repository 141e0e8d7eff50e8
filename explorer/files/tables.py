"""The wanted columns of a user's table, without its header and its ids."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from explorer.errors import Problem
from explorer.files import headers
from explorer.files.cells import Row, clean, read_rows
from explorer.files.lines import read_lines

TOP = 8  # rows in which a header or a title may stand
SAMPLE = 50  # rows that show what a column holds
COLONS = ":", "："
ID = re.compile(r"[\w#:./-]*\d[\w#:./-]*", re.ASCII)


class Table(NamedTuple):
    name: str
    rows: list[tuple[str, ...]]
    lines: list[int]  # where each row stands in the file
    notices: list[Problem]  # what was left out, or looks out of place


def read_text(path: Path) -> Table:
    """Plain text as one column, without its blank lines."""
    with path.open("rb") as file:
        lines = {number: text for number, line in read_lines(file, path.name) if (text := clean(line))}
    return Table(path.name, [(text,) for text in lines.values()], list(lines), [])


def read_table(path: Path, names: Sequence[str]) -> Table:
    """One cell for each of the `names`: the first columns of text, or those that a header so names."""
    rows = read_rows(path, len(names))
    header = _header(rows)
    notices = []
    if header:
        rows = [row for row in rows if row.line > header.line and row.cells != header.cells]
        shown = ", ".join(filter(None, header.cells))
        notices.append(Problem("header_left_out", file=path.name, line=header.line, header=shown))
    if not rows:
        raise Problem("no_rows", file=path.name)

    meanings = [headers.meaning(cell) for cell in header.cells] if header else []
    if all((name,) in meanings for name in names):
        chosen = [meanings.index((name,)) for name in names]
    else:
        chosen = _text_columns(_columns(rows), len(names))
        if chosen != list(range(len(names))):
            numbers = ", ".join(str(index + 1) for index in chosen)
            notices.append(Problem("ids_left_out", file=path.name, columns=numbers))

    table = [tuple(_cell(row, index) for index in chosen) for row in rows]
    complete = [all(cells) for cells in table]
    for index, _ in enumerate(takewhile(_is_title, rows[: min(TOP, len(rows) - 1)])):
        complete[index] = False
    if not all(complete):
        raise _incomplete(path, rows, complete, len(names))
    if not header and headers.is_only_row_of_words(table[0], table[1:SAMPLE]):
        notices.append(Problem("perhaps_a_header", file=path.name, line=rows[0].line))
    notices += _ids_beside_sentences(path, table)
    return Table(path.name, table, [row.line for row in rows], notices)


def _header(rows: list[Row]) -> Row | None:
    """The row of column names, under any title."""
    for index, row in enumerate(rows[:TOP]):
        if _is_title(row):
            continue
        below = _columns(rows[index + 1 : index + SAMPLE])
        known = headers.has_known_names(row.cells, [column[0] for column in below])
        return row if known or headers.is_unlike_its_columns(row.cells, below) else None
    return None


def _is_title(row: Row) -> bool:
    return sum(map(bool, row.cells)) == 1 or _is_remark(row)


def _is_remark(row: Row) -> bool:
    """Such as `Exported:` and a date. In a translation, the other side would end in a colon too."""
    label, *values = row.cells
    is_label = label.endswith(COLONS) and len(label) < 20
    return is_label and not any(value.endswith(COLONS + headers.SENTENCE_END) for value in values)


def _columns(rows: list[Row]) -> list[list[str]]:
    sample = [row for row in rows[:SAMPLE] if not _is_title(row)]
    width = max((len(row.cells) for row in sample), default=0)
    return [[_cell(row, index) for row in sample] for index in range(width)]


def _text_columns(columns: list[list[str]], count: int) -> list[int]:
    """Numbers are ids only when there is text enough beside them: two columns of numbers are pairs."""
    ids = [index for index, column in enumerate(columns) if _holds_ids(column)]
    empty_margin = bool(columns) and not any(columns[0])
    if not (empty_margin or 0 in ids or 1 in ids):
        return list(range(count))
    text = [index for index, column in enumerate(columns) if index not in ids and not _holds_a_tag(column)]
    if len(text) >= count:
        return text[:count]
    if (count > 2 or empty_margin) and len(columns) > count:  # answers may be numbers; passages are not
        return list(range(1, count + 1))
    return list(range(count))


def _ids_beside_sentences(path: Path, table: list[tuple[str, ...]]) -> list[Problem]:
    """A file of numbered sentences that has lost its translations."""
    first, second, *_ = map(list, zip(*table[:SAMPLE], strict=True))
    for number, (column, other) in enumerate([(first, second), (second, first)], 1):
        if _holds_ids(column) and any(cell.endswith(headers.SENTENCE_END) for cell in other):
            return [Problem("ids_as_text", file=path.name, column=number)]
    return []


def _holds_ids(column: list[str]) -> bool:
    filled = list(filter(None, column))
    return bool(filled) and all(map(ID.fullmatch, filled))


def _holds_a_tag(column: list[str]) -> bool:
    """Mostly one value that is no sentence: a language code, a licence, or nothing."""
    value, count = Counter(column).most_common(1)[0]
    return not value or (count > max(1, len(column) / 2) and not value.endswith(headers.SENTENCE_END))


def _cell(row: Row, index: int) -> str:
    return row.cells[index] if index < len(row.cells) else ""


def _incomplete(path: Path, rows: list[Row], complete: list[bool], columns: int) -> Problem:
    """Names the likeliest cause of the first row that lacks a cell."""
    line = rows[complete.index(False)].line
    unsplit = [row.cells[0] for row in rows if len(row.cells) == 1]
    separated = sum("," in text or ";" in text for text in unsplit) > 0.8 * len(rows)
    if separated and path.suffix.lower() != ".csv":
        return Problem("not_named_csv", file=path.name)
    if True in complete[:TOP] and not complete[0]:
        return Problem("title", file=path.name, line=line, table=rows[complete.index(True)].line)
    if columns == 2:
        return Problem("bad_pair", file=path.name, line=line)
    return Problem("bad_triple", file=path.name, line=line)
