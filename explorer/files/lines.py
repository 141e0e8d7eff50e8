"""Lines of a user's file or of standard input."""

import io
import re
from collections.abc import Iterable, Iterator
from typing import BinaryIO

from explorer.errors import Problem

NOT_UTF8 = re.compile("[\udc80-\udcff]")


def read_lines(file: BinaryIO, name: str) -> Iterator[tuple[int, str]]:
    """Yield numbered lines, each as soon as it ends. A stray CR inside a line reads as a space."""
    for number, line in raw_lines(file, name):
        yield number, line.replace("\r", " ")


def raw_lines(file: BinaryIO, name: str) -> Iterator[tuple[int, str]]:
    """Yield numbered lines of UTF-8, with or without a BOM, whatever their line ends and the locale."""
    text = io.TextIOWrapper(file, "utf-8-sig", "surrogateescape", newline="\n")
    for number, line in enumerate(_without_ends(text), 1):
        if NOT_UTF8.search(line):
            raise Problem("not_utf8", file=name, line=number)
        if "\0" in line:
            raise Problem("has_nul", file=name, line=number)
        yield number, line


def _without_ends(text: Iterable[str]) -> Iterator[str]:
    """Yield the lines without their ends. A CR by itself ends a line only in a file that has no LF."""
    for index, line in enumerate(text):
        if index == 0 and not line.endswith("\n"):
            yield from line.removesuffix("\r").split("\r")
        else:
            yield line.rstrip("\r\n")
