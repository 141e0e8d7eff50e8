"""Shortening a text that is shown beside others: what they share goes, and what differs stays."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import groupby

from explorer.figures.base.style import text_width

GAP = "…"
WORD_OR_CHARACTER = re.compile(r" ?[A-Za-z0-9]+| ?.")


def abridged(text: str, others: Sequence[str], width: float) -> str:
    """Return the text cut to `width` ems, or wider where it differs that much from the others."""
    parts, *other_parts = (WORD_OR_CHARACTER.findall(" ".join(one.split())) for one in (text, *others))
    shown = kept(parts, other_parts, [text_width(part, 1) for part in parts], width)
    return "".join(GAP if n is None else parts[n] for n in shown)


def shortened(text: str, width: float) -> str:
    """Return the text with its end cut off, to fit `width` ems."""
    if text_width(text, 1) <= width:
        return text
    end = next(n for n in range(len(text)) if text_width(text[: n + 1] + GAP, 1) > width)
    return text[:end].rstrip(GAP) + GAP


def kept(
    parts: Sequence[str], others: Sequence[Sequence[str]], sizes: Sequence[float], room: float
) -> list[int | None]:
    """Return the places of all the parts that differ, and of as many near them as fit. None marks a gap."""
    differing = {n for other in others for n in differing_places(parts, other)} or {0}
    distances = [min(abs(n - place) for place in differing) for n in range(len(parts))]
    chosen = set()
    for n in sorted(range(len(parts)), key=distances.__getitem__):
        room -= sizes[n]
        if room >= 0 or distances[n] == 0:
            chosen.add(n)
    stretches = groupby(range(len(parts)), chosen.__contains__)
    return [n for is_chosen, places in stretches for n in (places if is_chosen else [None])]


def differing_places(parts: Sequence[str], other: Sequence[str]) -> list[int]:
    """Return the places of the parts that differ. Where one is only missing, the part after it counts."""
    edits = SequenceMatcher(None, parts, other).get_opcodes()
    spans = (range(start, max(end, start + 1)) for kind, start, end, _, _ in edits if kind != "equal")
    return [min(n, len(parts) - 1) for span in spans for n in span]
