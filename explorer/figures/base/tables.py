"""A picture's numbers, for a CSV file or a notebook. The browser has no pandas, so it is imported late."""

import csv
import io
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from explorer.arrays import Array, Matrix

if TYPE_CHECKING:
    from pandas import DataFrame

Label = str | int
Labels = Sequence[Label]
Column = Sequence[str] | Sequence[float] | Array

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "＝", "＋", "－", "＠")


@dataclass(frozen=True, eq=False)
class Table:
    rows: list[tuple[Label, ...]]  # each row's label, after the names of any stacked tables that hold it
    columns: list[Label]
    cells: Array  # rows by columns; NaN where a cell is empty
    row_title: str | None = None

    def __len__(self) -> int:
        return len(self.rows)

    def frame(self) -> "DataFrame":
        from pandas import DataFrame, Index

        index = Index([row if len(row) > 1 else row[0] for row in self.rows], name=self.row_title)
        return DataFrame(self.cells, index, self.columns).infer_objects()

    def csv(self, corner: str) -> bytes:
        """Return a file that Excel opens correctly, with `corner` in its first cell."""
        text, levels = io.StringIO(), max(map(len, self.rows), default=1)
        writer = csv.writer(text)
        writer.writerow([corner, *[""] * (levels - 1), *map(_written, self.columns)])
        for labels, cells in zip(self.rows, self.cells, strict=True):
            writer.writerow(map(_written, (*labels, *cells.tolist())))
        return text.getvalue().encode("utf-8-sig", errors="ignore")  # without a BOM, Excel garbles Japanese


LazyTable = Callable[[], Table]  # most screens' tables are never asked for


def matrix(values: Matrix, rows: Labels, columns: Labels | None = None) -> Table:
    """Return the matrix as a table. Columns without labels count from 1, as dimensions do on screen."""
    labels = list(columns or range(1, values.shape[1] + 1))
    return Table([(row,) for row in rows], labels, values[: len(rows), : len(labels)].astype(float))


def columns(rows: Labels, named: Mapping[str, Column], row_title: str | None = None) -> Table:
    cells = np.empty((len(rows), len(named)), object)
    for n, column in enumerate(named.values()):
        cells[:, n] = column
    return Table([(row,) for row in rows], list(named), cells, row_title)


def stacked(named: Mapping[str, Table] | Mapping[tuple[str, str], Table]) -> Table:
    """Return the tables one below another, each under its name. A column that one lacks is empty there."""
    tables = list(named.values())
    if any(table.columns != tables[0].columns for table in tables):
        labels = list(dict.fromkeys(label for table in tables for label in table.columns))
        tables = [_widened(table, labels) for table in tables]
    names = [name if isinstance(name, tuple) else (name,) for name in named]
    rows = [(*name, *row) for name, table in zip(names, tables, strict=True) for row in table.rows]
    return Table(rows, tables[0].columns, np.concatenate([table.cells for table in tables]))


def _widened(table: Table, labels: list[Label]) -> Table:
    cells = np.full((len(table), len(labels)), math.nan, table.cells.dtype)
    cells[:, list(map(labels.index, table.columns))] = table.cells
    return replace(table, columns=labels, cells=cells)


def _written(cell: object) -> object:
    if isinstance(cell, float | np.floating):
        return f"{cell:.8g}" if math.isfinite(cell) else ""
    # A spreadsheet would run a token such as `=1+1`.
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip(" ").startswith(FORMULA_STARTS) else cell
