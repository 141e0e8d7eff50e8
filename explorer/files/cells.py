"""The cells of a tab-separated file, or of a spreadsheet's CSV."""

import csv
import re
import unicodedata
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from explorer.errors import Problem
from explorer.files.lines import raw_lines

QUOTED = re.compile(r'"((?:[^"]|"")+)"')
NEEDS_QUOTES = re.compile(r'"(?=.*(?:[,;]|""))(?:[^"]|"")+"')
BREAK = re.compile(r"[\t\r\n]+")


class Row(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, index: int) -> str:
        return self.cells[index] if index < len(self.cells) else ""

    def shown(self) -> str:
        return " | ".join(cell[:20] + "…" * (len(cell) > 20) for cell in self.cells[:10])


def read_rows(path: Path, columns: int) -> list[Row]:
    """Return the rows that are not blank, in composed Unicode. `columns` is how many the caller needs."""
    with path.open("rb") as file:
        lines = [line.removeprefix("\ufeff") for _, line in raw_lines(file, path.name)]
    tabbed = sum("\t" in line for line in lines) > sum(map(bool, lines)) / 2
    if path.suffix.lower() == ".csv" and not tabbed:
        rows = _csv_rows(lines, path.name, columns)
    else:
        rows = _tsv_rows(lines, columns)
    return [Row(line, [clean(cell) for cell in cells]) for line, cells in rows]


def clean(text: str) -> str:
    return unicodedata.normalize("NFC", BREAK.sub(" ", text)).strip()


def unquoted(cell: str, is_wrapped: bool) -> str:
    """Return the cell without a spreadsheet's quotes. Unless it `is_wrapped`, only doubled ones tell."""
    match = QUOTED.fullmatch(cell)
    return match[1].replace('""', '"') if match and (is_wrapped or '""' in match[1]) else cell


def _tsv_rows(lines: list[str], columns: int) -> list[Row]:
    """Return a TSV file's rows. Quotes are dialogue, unless all stand where a spreadsheet puts them."""
    quoted, broken_at = _parsed(lines, "\t")
    breaks = [found for _, cells in quoted for cell in cells if (found := set(cell) & {"\t", "\n"})]
    if breaks and not broken_at and {"\t", "\n"} not in breaks and all(len(c) >= columns for _, c in quoted):
        return quoted

    rows = []
    for number, line in enumerate(lines, 1):
        parts = [part for part in line.split("\r") if part.strip()]
        if not all("\t" in part for part in parts):  # the CR is inside a cell, and ends no row
            parts = [line]
        rows += [Row(number, [cell.strip() for cell in part.split("\t")]) for part in parts]
    always = all(QUOTED.fullmatch(c) or c.isdecimal() or not c for _, cells in rows for c in cells[:columns])
    as_needed = all(NEEDS_QUOTES.fullmatch(cell) for _, cells in rows for cell in cells if '"' in cell)
    for _, cells in rows:
        is_dialogue = any(cell.startswith(("「", "“", "«")) for cell in cells)
        cells[:] = [unquoted(cell, always or (as_needed and not is_dialogue)) for cell in cells]
    return rows


def _csv_rows(lines: list[str], name: str, columns: int) -> list[Row]:
    """Return a CSV file's rows. Excel separates with semicolons wherever the comma is the decimal point."""
    if lines and lines[0] in ("sep=,", "sep=;"):  # a hint for Excel
        lines = ["", *lines[1:]]
    readings = [_parsed(lines, separator) for separator in ",;"]
    commas, semicolons = (_regular_rows(rows, columns) for rows, _ in readings)
    if commas == semicolons and commas[1]:
        raise Problem("which_separator", file=name)
    rows, broken_at = readings[semicolons > commas]
    if broken_at:
        raise Problem("open_quote", file=name, line=broken_at)

    # A spreadsheet pads its rows with empty cells. A wider row among unpadded ones was typed.
    padded = {len(cells) for _, cells in rows if not cells[-1]}
    narrowest = min((len(cells) for _, cells in rows if len(cells) >= columns), default=columns)
    for line, cells in rows:
        if len(cells) > narrowest and len(cells) not in padded:
            raise Problem("unquoted_separator", file=name, line=line, separator=",;"[semicolons > commas])
    return rows


def _parsed(lines: list[str], separator: str) -> tuple[list[Row], int | None]:
    """Return the rows under a spreadsheet's quoting, and the line where that quoting fails, if it does."""
    text = (line.replace("\r", " ") + "\n" for line in lines)
    reader = csv.reader(text, delimiter=separator, skipinitialspace=True, strict=True)
    rows, start = [], 1
    try:
        for cells in reader:
            if "".join(cells).strip():
                rows.append(Row(start, cells))
            start = reader.line_num + 1
    except csv.Error:
        return rows, start
    return rows, None


def _regular_rows(rows: list[Row], columns: int) -> tuple[int, bool]:
    """Return how many rows share the commonest sufficient width, and whether they are split at all."""
    widths = Counter(len(cells) for _, cells in rows if len(cells) >= columns)
    return max(((count, width > 1) for width, count in widths.items()), default=(0, False))
