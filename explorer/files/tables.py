"""The wanted columns of a user's table. Where it can be read in more than one way, the user is asked."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from explorer.errors import Problem
from explorer.files.cells import Row, clean, read_rows
from explorer.files.headers import folded, meaning, named_columns
from explorer.files.lines import read_lines

TOP = 8  # rows in which a title may stand
SAMPLE = 50  # rows that show what a column holds
ID = re.compile(r"[\w#:./-]*\d[\w#:./-]*", re.ASCII)
COLONS = ":", "："
SENTENCE_END = tuple('.?!。？！．"」”')


class Layout(NamedTuple):
    """What the user said with --columns and --header."""

    columns: str | None = None
    header: bool | None = None


class Table(NamedTuple):
    name: str
    rows: list[tuple[str, ...]]
    lines: list[int]  # where each row stands in the file
    notices: list[Problem]  # what was left out


def read_text(path: Path) -> Table:
    """Return a plain text file as one column, without its blank lines."""
    with path.open("rb") as file:
        lines = {number: text for number, line in read_lines(file, path.name) if (text := clean(line))}
    return Table(path.name, [(text,) for text in lines.values()], list(lines), [])


def read_table(path: Path, names: Sequence[str], layout: Layout) -> Table:
    """Return a TSV or CSV file as a table, with one column for each of the `names`."""
    asked = re.split("[,、]", folded(layout.columns)) if layout.columns is not None else []
    rows, notices = read_rows(path, max(len(names), 2 * bool(asked))), []
    has_names = not all(word.strip().isdecimal() for word in asked)
    if header := _header(path, rows, has_names or layout.header):
        rows = [row for row in rows if row.line > header.line and row.cells != header.cells]
        notices.append(Problem("header_left_out", file=path.name, line=header.line, row=header.shown()))
    if not rows:
        raise Problem("no_rows", file=path.name)

    if asked:
        chosen = _asked_columns(path, header or max(rows[:TOP], key=lambda row: len(row.cells)), asked, names)
    else:
        chosen = named_columns(header.cells if header else [], names) or _text_columns(path, rows, names)
        if chosen != list(range(len(names))):
            numbers = ",".join(str(index + 1) for index in chosen)
            notices.append(Problem("columns_taken", file=path.name, columns=numbers))
    if not header and len(names) > 1 and (first := _sample(rows)[0]) is not rows[0]:
        raise Problem("title", file=path.name, line=rows[0].line, table=first.line)
    table = [tuple(map(row.cell, chosen)) for row in rows]
    if lacking := [row.line for row, cells in zip(rows, table, strict=True) if not all(cells)]:
        raise Problem(("bad_text", "bad_pair", "bad_triple")[len(names) - 1], file=path.name, line=lacking[0])
    return Table(path.name, table, [row.line for row in rows], notices)


def _header(path: Path, rows: list[Row], is_there: bool | None) -> Row | None:
    """Return the row of column names, under any title; or None if there is none."""
    if is_there is False or not rows:
        return None
    first, *below = _sample(rows)
    if rows.index(first) >= TOP:  # what stands above it is more than a title
        return None
    # A name that the next row repeats is a tag, such as `eng` beside each English sentence.
    known = {meaning(cell) for cell in first.cells if not (below and cell in below[0].cells)} - {frozenset()}
    if is_there or (len(known) >= min(2, len(first.cells)) and not any(map(_is_sentence, first.cells))):
        return first
    if _could_be_names(first) and 2 * sum(map(_could_be_names, below)) < len(below):
        raise Problem("header_or_example", file=path.name, line=first.line, row=first.shown())
    return None


def _sample(rows: list[Row]) -> list[Row]:
    """Return the first rows, without titles. In a table of one column, any row could be a title."""
    return [row for row in rows[:SAMPLE] if not _is_title(row)] or rows[:SAMPLE]


def _is_title(row: Row) -> bool:
    """Return whether the row is one cell alone, or a remark such as `Exported:` and a date."""
    label, *values = row.cells
    is_remark = label.endswith(COLONS) and not any(value.endswith(COLONS + SENTENCE_END) for value in values)
    return is_remark or sum(map(bool, row.cells)) == 1


def _could_be_names(row: Row) -> bool:
    """Return whether these are different words in one script. In two, they are a word and its translation."""
    words = [cell for cell in row.cells if any(map(str.isalpha, cell))]
    scripts = {max(filter(str.isalpha, word)) < "\u0250" for word in words}  # Latin or not
    is_half_known = sum(bool(meaning(word) - {"label"}) for word in words) == 1
    are_bare = len({*words}) > 1 and not any(len(word) > 30 or _is_sentence(word) for word in words)
    return are_bare and (len(scripts) == 1 or is_half_known)


def _asked_columns(path: Path, top: Row, asked: list[str], names: Sequence[str]) -> list[int]:
    places = {folded(cell): n for n, cell in enumerate(top.cells) if top.cells.count(cell) == 1}
    places |= {str(n + 1): n for n in range(len(top.cells))}
    chosen = [places.get(word.strip(), -1) for word in asked]
    if -1 in chosen or not len(chosen) == len(set(chosen)) == len(names):
        raise _which_columns("bad_columns", path, top, names)
    return chosen


def _text_columns(path: Path, rows: list[Row], names: Sequence[str]) -> list[int]:
    """Return the indices of the columns that hold text, which are the only ones that can be meant."""
    sample = _sample(rows)
    width = max((n + 1 for row in sample for n, cell in enumerate(row.cells) if cell), default=0)
    columns = [[row.cell(n) for row in sample] for n in range(width)]
    ids = {
        n for n, column in enumerate(columns) if any(column) and all(map(ID.fullmatch, filter(None, column)))
    }
    tags = {n for n, (top, *rest) in enumerate(columns) if {*rest} == {top} and (top or not n)}  # or a margin
    sentences = [n for n, column in enumerate(columns) if 2 * sum(map(_is_sentence, column)) > len(sample)]
    text = [n for n in range(width) if n in sentences or n not in ids | tags]
    if len(sentences) == 2 <= len(names) and sentences == text[:2]:  # then an answer, or only notes
        return [*sentences, sentences[1] + 1][: len(names)]
    if len(text) == len(names):
        return text
    if width < len(names) or (width == len(names) and not (sentences and ids & {0, 1})):
        return list(range(len(names)))
    raise _which_columns("which_columns", path, sample[0], names)


def _is_sentence(cell: str) -> bool:
    return cell.endswith(SENTENCE_END) and folded(cell) != "no."


def _which_columns(key: str, path: Path, row: Row, names: Sequence[str]) -> Problem:
    wanted = {"names": ", ".join(names), "example": ",".join("123"[: len(names)])}
    return Problem(key, file=path.name, line=row.line, row=row.shown(), **wanted)
