"""Lines of a user's file or of standard input."""

import io
import re
from collections.abc import Iterator
from typing import BinaryIO

from explorer.errors import Problem

NOT_UTF8 = re.compile("[\0\udc80-\udcff]")


def read_lines(file: BinaryIO, name: str) -> Iterator[tuple[int, str]]:
    """Numbered lines of UTF-8, with or without a BOM, whatever their line ends and the locale."""
    for number, line in enumerate(io.TextIOWrapper(file, "utf-8-sig", "surrogateescape"), 1):
        if NOT_UTF8.search(line):
            raise Problem("not_utf8", file=name, line=number)
        yield number, line.removesuffix("\n")
