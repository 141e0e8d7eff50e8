"""Colours, type sizes and number formats shared by every picture."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

INK = "#1f2430"  # the page's style sheet swaps exactly this colour in the dark theme
GREY = "#7b8496"
ENCODER = "#1f74d0"
DECODER = "#d2590b"
OUTPUT = "#0b8a6f"
QUERY = "#a24be0"
KEY = "#b58500"
VALUE = "#0e93ab"

FONT = "-apple-system, 'Segoe UI', 'Hiragino Sans', 'Yu Gothic UI', 'Noto Sans CJK JP', Roboto, sans-serif"
TOKEN_SIZE = 18  # legible from the back row
SMALL_SIZE = 15
WINDOW = 16  # the most tokens that an axis can label

Json = dict[str, Any]
Cell = str | int | float | None
Rows = list[Sequence[Cell]]


@dataclass(frozen=True)
class Display:
    narrow: bool = False  # a phone: panels stack
    scale: float = 1.0  # how much larger than 1280 × 720 the screen is

    @property
    def width(self) -> int:
        """The picture's width at scale 1."""
        return 370 if self.narrow else 700


def tint(colour: str, opacity: float) -> str:
    """Translucent, so that it suits light and dark backgrounds alike."""
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity:.3f})"


def number(value: float, digits: int = 2) -> str:
    if value == float("-inf"):
        return "−∞"
    text = f"{value:.{digits}f}" if abs(value) < 1e6 else f"{value:.2e}"
    return text.lstrip("-") if float(text) == 0 else text.replace("-", "−")


def percent(share: float) -> str:
    return "<0.1%" if 0 < share < 0.0005 else f"{number(100 * share, 1)}%"


def text_width(text: str, size: float) -> float:
    """An estimate, a little on the wide side, since the viewer's fonts are unknown."""
    return size * sum(map(_ems, text))


@lru_cache(maxsize=4096)
def _ems(character: str) -> float:
    if unicodedata.east_asian_width(character) in "WFA":
        return 1.0
    if character in "iljtfrI.,'!:; ":
        return 0.33
    return 0.92 if character in "mwMW%" else 0.62


def window(length: int, centre: int, size: int = WINDOW) -> range:
    """At most `size` positions that include `centre`."""
    start = max(0, min(centre - size // 2, length - size))
    return range(start, min(length, start + size))
