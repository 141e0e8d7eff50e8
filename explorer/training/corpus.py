"""Files of tab-separated sentence pairs."""

from pathlib import Path

from explorer.errors import Problem
from explorer.lines import read_lines

Pair = tuple[str, str]


def read_pairs(path: Path) -> list[Pair]:
    """The first two columns of each line. Blank lines are skipped."""
    pairs = []
    with path.open("rb") as file:
        for number, line in read_lines(file, path.name):
            if not line.strip():
                continue
            first, second, *_ = [*map(_unquoted, line.split("\t")), ""]
            if not first or not second:
                raise Problem("bad_pair", file=path.name, line=number)
            pairs.append((first, second))
    if not pairs:
        raise Problem("no_pairs", file=path.name)
    return pairs


def _unquoted(cell: str) -> str:
    """Spreadsheets wrap a cell that holds quotes and double them. Other quotes belong to the text."""
    cell = cell.strip()
    inner = cell[1:-1]
    if cell[:1] == cell[-1:] == '"' and '""' in inner and '"' not in inner.replace('""', ""):
        return inner.replace('""', '"')
    return cell
