"""Byte-pair encoding: neighbouring pieces are joined, the best-ranked pair first."""

from collections.abc import Callable
from heapq import heappop, heappush

Rank = Callable[[str, str], float | None]  # of a left and a right piece; the lowest is joined first


def merged(text: str, rank: Rank) -> list[str]:
    """Return the text's pieces. Of two pairs with the same rank, the one on the left is joined first."""
    pieces = list(text)  # each at the place of its first character; the places that it covers become ""
    previous = list(range(-1, len(text)))
    pairs: list[tuple[float, int, str, str]] = []

    def offer(left: int, right: int) -> None:
        if left >= 0 and right < len(text) and (found := rank(pieces[left], pieces[right])) is not None:
            heappush(pairs, (found, left, pieces[left], pieces[right]))

    for place in range(len(text)):
        offer(place, place + 1)
    while pairs:
        _, place, left, right = heappop(pairs)
        middle, end = place + len(left), place + len(left + right)
        if pieces[place] == left and pieces[middle] == right:  # or else one has since joined another
            pieces[place], pieces[middle], previous[end] = left + right, "", place
            offer(previous[place], place)
            offer(place, end)
    return list(filter(None, pieces))


def byte_pieces(character: str) -> list[str]:
    """Return the pieces that stand in for a character that the vocabulary lacks, such as `<0xE7>`."""
    return [f"<0x{byte:02X}>" for byte in character.encode()]
