"""A picture's numbers as CSV that Excel opens correctly."""

import csv
import io
import math

from explorer.figures.style import Cell, Rows

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "＝", "＋", "－", "＠")


def as_csv(rows: Rows) -> bytes:
    file = io.StringIO()
    csv.writer(file).writerows([_safe(cell) for cell in row] for row in rows)
    return file.getvalue().encode("utf-8-sig")  # without the BOM, Excel garbles Japanese


def _safe(cell: Cell) -> Cell:
    if isinstance(cell, str):
        return f"'{cell}" if cell.lstrip(" ").startswith(FORMULA_STARTS) else cell
    return None if cell is None or not math.isfinite(cell) else cell
