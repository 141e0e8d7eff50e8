"""The examples of a run that an earlier version began, which had other rules for reading a file."""

from collections.abc import Iterator
from itertools import permutations
from pathlib import Path

from explorer.files import cells
from explorer.files.tables import TOP, Table, read_text
from explorer.training.loop.state import State, fingerprint


def examples_as_saved(path: Path, saved: State, columns: int) -> Table:
    """Return the file's rows, read in the way that gives the saved run's fingerprint; or else no rows."""
    tables = [_version_1(path)] if saved.reading == 1 else _version_2(path, columns)
    same = (table for table in tables if fingerprint(table.rows) == saved.fingerprint)
    return next(same, Table(path.name, [], [], []))


def _version_1(path: Path) -> Table:
    """Return each line's first two cells as they stand: with header, ids and decomposed letters too."""
    lines = enumerate(path.read_text("utf-8-sig", "replace").split("\n"), 1)
    pairs = {n: [cell.strip() for cell in line.split("\t")[:2]] for n, line in lines if line.strip()}
    all_quoted = all(cells.QUOTED.fullmatch(cell) for pair in pairs.values() for cell in pair)
    rows = [tuple(cells.unquoted(cell, all_quoted) for cell in pair) for pair in pairs.values()]
    return Table(path.name, rows, list(pairs), [])


def _version_2(path: Path, columns: int) -> Iterator[Table]:
    """Yield the table for every choice of header and columns, since version 2 did not note its guess."""
    if columns == 1:
        yield read_text(path)
        return
    as_today = cells.read_rows(path, columns)
    with_quotes = [
        cells.Row(number, [cells.clean(cells.unquoted(cell.strip(), False)) for cell in line.split("\t")])
        for number, line in enumerate(path.read_text("utf-8-sig").split("\n"), 1)
        if line.strip()
    ]
    for rows in [as_today] if as_today == with_quotes else [as_today, with_quotes]:
        for header in [cells.Row(0, []), *rows[:TOP]]:
            body = [row for row in rows if row.line > header.line and row.cells != header.cells]
            filled = [n for n in range(len(body[0].cells) if body else 0) if all(row.cell(n) for row in body)]
            for chosen in permutations(filled, columns):
                table = [tuple(map(row.cell, chosen)) for row in body]
                yield Table(path.name, table, [row.line for row in body], [])
