"""Files of tab-separated sentence pairs."""

import re
from pathlib import Path

from explorer.errors import Problem
from explorer.files.lines import read_lines

Pair = tuple[str, str]
QUOTED = re.compile(r'"((?:[^"]|"")+)"')


def read_pairs(path: Path) -> list[Pair]:
    """The first two columns of each line. Blank lines are skipped."""
    pairs = []
    with path.open("rb") as file:
        for number, line in read_lines(file, path.name):
            if not line.strip():
                continue
            first, second, *_ = [*map(str.strip, line.split("\t")), ""]
            if not first or not second:
                raise Problem("bad_pair", file=path.name, line=number)
            pairs.append((first, second))
    if not pairs:
        raise Problem("no_pairs", file=path.name)
    all_quoted = all(QUOTED.fullmatch(cell) for pair in pairs for cell in pair)
    return [(_unquoted(first, all_quoted), _unquoted(second, all_quoted)) for first, second in pairs]


def _unquoted(cell: str, all_quoted: bool) -> str:
    """Spreadsheets wrap every cell, or those whose own quotes they double. Other quotes are dialogue."""
    match = QUOTED.fullmatch(cell)
    return match[1].replace('""', '"') if match and (all_quoted or '""' in match[1]) else cell
