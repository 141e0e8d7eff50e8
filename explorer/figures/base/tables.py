"""A picture's numbers as a pandas DataFrame. pandas is slow to import, so it waits until one is asked for."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

from explorer.arrays import Array, Matrix

if TYPE_CHECKING:
    from pandas import DataFrame

Table = Callable[[], "DataFrame"]
Labels = Sequence[str] | Sequence[int]
Column = Sequence[str] | Sequence[float] | Array


def matrix(values: Matrix, rows: Labels, columns: Labels | None = None) -> DataFrame:
    """Columns without labels are numbered from 1, as dimensions are on screen."""
    from pandas import DataFrame

    labels = list(columns or range(1, values.shape[1] + 1))
    return DataFrame(values[: len(rows), : len(labels)].astype(float), list(rows), labels)


def columns(rows: Labels, named: Mapping[str, Column]) -> DataFrame:
    from pandas import DataFrame

    lists = {name: one.tolist() if isinstance(one, Array) else list(one) for name, one in named.items()}
    return DataFrame(lists, index=list(rows))


def stacked(named: Mapping[str, DataFrame] | Mapping[tuple[str, str], DataFrame]) -> DataFrame:
    """Tables with the same columns, one below another, each under its name."""
    from pandas import concat

    return concat(named)
