"""Spelling rules, such as Ａ → a, which are applied to a text before it is split."""

from collections.abc import Callable, Iterator

# Yields the rules that fit at a place in a text, shortest first: where each ends, and what it writes.
Rules = Callable[[str, int], Iterator[tuple[int, str]]]


def compiled_rules(charsmap: bytes) -> Rules:
    """Return the rules in SentencePiece's `precompiled_charsmap`.

    That holds a trie's size in bytes, the trie, and the texts to write, each ending in a zero byte.
    The trie is a darts-clone double array over UTF-8, with one 32-bit number for each node.
    """
    texts_start = 4 + int.from_bytes(charsmap[:4], "little")
    nodes = memoryview(charsmap)[4:texts_start].cast("I")

    def child(node: int, byte: int) -> int:
        offset = nodes[node] >> 10 << (8 if nodes[node] & 0x200 else 0)
        return node ^ offset ^ byte

    def fitting(text: str, start: int) -> Iterator[tuple[int, str]]:
        node = 0
        for place in range(start, len(text)):
            for byte in text[place].encode():
                node = child(node, byte)
                if nodes[node] & 0x800000FF != byte:  # a node holds the byte that leads to it
                    return
            if nodes[node] & 0x100:  # a rule ends here
                first = texts_start + (nodes[child(node, 0)] & 0x7FFFFFFF)
                yield place + 1, charsmap[first : charsmap.index(0, first)].decode()

    return fitting
